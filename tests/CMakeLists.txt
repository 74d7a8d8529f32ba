find_package(GTest REQUIRED)
find_library(GPUDYNO_RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

# Tests compile unoptimised, which is several times faster; what they test is not.
string(REGEX REPLACE "-O[0-9]" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

gpudyno_library(test_support
  SOURCES support/devices.cpp
  LINK gpudyno_device GTest::gmock GTest::gtest ${GPUDYNO_RAPIDCHECK})
target_include_directories(gpudyno_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# gpudyno_test(NAME SOURCES ... LINK ...) builds tests/NAME_test and registers its tests.
function(gpudyno_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE gpudyno_test_support GTest::gtest_main ${arg_LINK})
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

gpudyno_test(spectrum
  SOURCES spectrum/gpu_test.cpp spectrum/plan_test.cpp spectrum/spectra_test.cpp
          spectrum/local_test.cpp spectrum/spikes_test.cpp spectrum/support.cpp
          spectrum/drifts_test.cpp spectrum/pulses_test.cpp spectrum/sweeping.cpp
  LINK gpudyno_spectrum_reference)
target_compile_definitions(spectrum_test PRIVATE
  GPUDYNO_SCIPY_SPECTROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/spectrum/scipy_spectrograms.txt")
gpudyno_test(spectrum_group SOURCES machine/spectrum_test.cpp LINK gpudyno_benchmarks)
add_test(NAME SharedLibrary.RunsTheExample COMMAND find_tone)
set_tests_properties(SharedLibrary.RunsTheExample PROPERTIES
  PASS_REGULAR_EXPRESSION "row 3: 250000 Hz, 1365 times")
add_test(NAME SharedLibrary.ExportsOnlyItsOwnNames
  COMMAND sh -c "${CMAKE_NM} -D --defined-only $0 | sed 's/.* _Z[A-Z]*7gpudyno.*/ours/' | sort -u"
          $<TARGET_FILE:gpudyno_shared>)
set_tests_properties(SharedLibrary.ExportsOnlyItsOwnNames PROPERTIES
  PASS_REGULAR_EXPRESSION "^ours\n$")

gpudyno_test(core
  SOURCES core/output_file_test.cpp core/rated_test.cpp core/seeded_test.cpp
          core/statistics_test.cpp core/units_test.cpp
  LINK gpudyno_core)
gpudyno_test(views
  SOURCES machine/notes_test.cpp machine/probe_notes_test.cpp
          view/csv_test.cpp machine/terminal_test.cpp result/json_test.cpp
  LINK gpudyno_judging)
gpudyno_test(measuring
  SOURCES machine/groups_test.cpp machine/probes_test.cpp
          machine/references_test.cpp device/device_test.cpp
          device/host_test.cpp measure/bench_test.cpp measure/seeded_data_test.cpp
          worker/inventory_test.cpp machine/selection_test.cpp
  LINK gpudyno_run gpudyno_winners)

gpudyno_test(staging
  SOURCES device/copy_test.cpp machine/cores_test.cpp machine/hybrid_test.cpp machine/machines.cpp
          machine/placement_test.cpp
  LINK gpudyno_run)

add_subdirectory(faulty)

# Linked to the stand-in, which is then the NVML that it finds.
gpudyno_test(nvlink SOURCES device/nvlink_test.cpp LINK -Wl,--no-as-needed stand_in_nvml)

gpudyno_test(evidence
  SOURCES device/machine_test.cpp result/saved_test.cpp machine/burn_log_test.cpp
          device/node_test.cpp machine/repeat_test.cpp machine/blame_test.cpp
  LINK gpudyno_burn)
target_compile_definitions(evidence_test PRIVATE
  GPUDYNO_EXAMPLE_RESULTS="${PROJECT_SOURCE_DIR}/examples/results")

gpudyno_test(recordings
  SOURCES spectrum/recordings/fuzz_test.cpp spectrum/recordings/inputs.cpp
          spectrum/recordings/overview_test.cpp spectrum/recordings/pipeline_test.cpp
          spectrum/tree_test.cpp
  LINK gpudyno_spectrum_survey)

gpudyno_test(tune
  SOURCES tune/compile_test.cpp tune/expression_test.cpp tune/referee_test.cpp tune/search_test.cpp tune/winners_test.cpp
  LINK gpudyno_tune)
target_compile_definitions(tune_test PRIVATE
  GPUDYNO_TUNE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples/tune")

gpudyno_test(gemm
  SOURCES measure/energy_test.cpp machine/gemm_test.cpp machine/speed_ups_test.cpp
  LINK gpudyno_benchmarks)
target_compile_definitions(tune_test PRIVATE GPUDYNO_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
