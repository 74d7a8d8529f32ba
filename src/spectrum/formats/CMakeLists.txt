gpudyno_library(spectrum_formats
  SOURCES bytes.cpp detect.cpp encoding.cpp npy.cpp payload.cpp recording.cpp sah.cpp sigmf.cpp
          tar.cpp wav.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
