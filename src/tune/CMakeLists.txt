gpudyno_library(tune
  SOURCES messages.cpp
          compile/build.cpp compile/compilers.cpp compile/nvrtc.cpp compile/opencl.cpp
          compile/signature.cpp compile/sources.cpp compile/standard_headers.cpp
          expression/datum.cpp expression/evaluate.cpp expression/expression.cpp
          expression/functions.cpp expression/parser.cpp expression/tokens.cpp expression/words.cpp
          problem/files.cpp problem/located_json.cpp problem/operand.cpp problem/problem.cpp
          problem/t1.cpp problem/toml.cpp problem/whole_numbers.cpp
          search/schedule.cpp search/search.cpp search/space.cpp search/surrogate.cpp
          starter/layout.cpp starter/macros.cpp starter/starter.cpp
          sweep/cache.cpp sweep/limits.cpp sweep/records.cpp sweep/standings.cpp sweep/sweep.cpp
          sweep/t4.cpp sweep/target.cpp sweep/trials.cpp sweep/winners.cpp
          trial/checking.cpp trial/rig.cpp trial/strictness.cpp trial/toolbox.cpp
          trial/trial_job.cpp trial/workspace.cpp
  LINK gpudyno_runner gpudyno_winners)
target_include_directories(gpudyno_tune SYSTEM PRIVATE ${GPUDYNO_TOML_HEADERS})
# toml++ takes long to optimise, for nothing.
set_source_files_properties(problem/toml.cpp PROPERTIES COMPILE_OPTIONS -O0)
gpudyno_portable_kernels(gpudyno_tune toolbox problem/elements.h trial/tally.h trial/kernels.cl)
