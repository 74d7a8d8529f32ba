gpudyno_library(result
  SOURCES json.cpp merge.cpp result.cpp saved.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
