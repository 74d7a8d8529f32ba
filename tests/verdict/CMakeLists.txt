add_library(stand_in_nvml MODULE stand_in_nvml.cpp)
set_target_properties(stand_in_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in-nvml)

gpudyno_test(verdict SOURCES burn_log_test.cpp machine_test.cpp saved_test.cpp
  LINK gpudyno_report gpudyno_runner)
target_compile_definitions(verdict_test PRIVATE
  GPUDYNO_EXAMPLE_RESULTS="${PROJECT_SOURCE_DIR}/examples/results")
