gpudyno_library(core
  SOURCES file_kind.cpp format.cpp interrupt.cpp npy.cpp option_values.cpp output_file.cpp rated.cpp
          sensors.cpp shared_library.cpp statistics.cpp text.cpp units.cpp version.cpp
  LINK ${CMAKE_DL_LIBS} Threads::Threads)
# fmt's engine is compiled once, in format.cpp; every other file sees only its small core header.
target_include_directories(gpudyno_core SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(format.cpp PROPERTIES
  COMPILE_DEFINITIONS FMT_HEADER_ONLY SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUDYNO_VERSION="${PROJECT_VERSION}")
