gpudyno_library(spectrum_formats
  SOURCES bytes.cpp detect.cpp encoding.cpp npy.cpp payload.cpp recording.cpp sah.cpp sigmf.cpp
          tar.cpp wav.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)

# UBSan's checks of every pointer take much of the sanitizer build's time, so the preset leaves
# them out. The readers of users' bytes keep them.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=address,undefined")
  target_compile_options(gpudyno_spectrum_formats PRIVATE -fsanitize=null,alignment,pointer-overflow)
endif()
