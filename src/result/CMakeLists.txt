gpudyno_library(result
  SOURCES json.cpp product_shape.cpp result.cpp saved.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
