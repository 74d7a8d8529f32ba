gpudyno_library(result
  SOURCES json.cpp result.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
