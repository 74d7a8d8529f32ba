# A library, so that tests can link the same commands to a catalog of faulty benchmarks.
gpudyno_library(cli COLD
  SOURCES all_tools.cpp command_line.cpp devices.cpp outputs.cpp program.cpp run.cpp start_affinity.cpp
          burn.cpp compare.cpp explain.cpp health.cpp offload.cpp report.cpp
          checkpoints.cpp on_every_host.cpp place.cpp
          drift.cpp recording_arguments.cpp recording_console.cpp spectrum.cpp spectrum_arguments.cpp
          tune.cpp
  LINK CLI11::CLI11 gpudyno_burn gpudyno_run gpudyno_spectrum_views gpudyno_tune_starter gpudyno_tune_views)
target_include_directories(gpudyno_cli PUBLIC ${PROJECT_SOURCE_DIR})
# CLI11 takes long to optimise, for nothing.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(gpudyno_program main.cpp)
target_link_libraries(gpudyno_program PRIVATE gpudyno_cli)
set_target_properties(gpudyno_program PROPERTIES
  OUTPUT_NAME gpudyno RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
