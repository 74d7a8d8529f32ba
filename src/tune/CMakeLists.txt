gpudyno_library(winners COLD
  SOURCES winners/lookup.cpp winners/store.cpp
  LINK gpudyno_device gpudyno_result)

gpudyno_library(tune
  SOURCES messages.cpp compile/build.cpp compile/compilers.cpp compile/nvrtc.cpp
          compile/opencl.cpp compile/signature.cpp compile/sources.cpp
          compile/standard_headers.cpp problem/files.cpp problem/located_json.cpp
          problem/operand.cpp problem/problem.cpp problem/t1.cpp problem/toml.cpp
          problem/whole_numbers.cpp problem/expression/datum.cpp problem/expression/evaluate.cpp
          problem/expression/expression.cpp problem/expression/functions.cpp
          problem/expression/parser.cpp problem/expression/tokens.cpp problem/expression/words.cpp
          problem/starter/layout.cpp problem/starter/macros.cpp problem/starter/starter.cpp
          search/schedule.cpp search/search.cpp search/space.cpp search/surrogate.cpp
          trial/checking.cpp trial/harness.cpp trial/strictness.cpp trial/trial_job.cpp
          trial/utility_kernels.cpp trial/workspace.cpp run/cache.cpp run/limits.cpp
          run/records.cpp run/standings.cpp run/t4.cpp run/target.cpp run/trials.cpp
          run/tuning_run.cpp run/verdict.cpp winners/saving.cpp
  LINK gpudyno_measure gpudyno_winners gpudyno_worker)
target_include_directories(gpudyno_tune SYSTEM PRIVATE ${GPUDYNO_TOML_HEADERS})
# toml++ takes long to optimise, for nothing.
set_source_files_properties(problem/toml.cpp PROPERTIES COMPILE_OPTIONS -O0)
gpudyno_portable_kernels(gpudyno_tune utility_kernels
  problem/elements.h trial/tally.h trial/kernels.cl)

gpudyno_library(tune_views COLD SOURCES views/ranking.cpp views/views.cpp LINK gpudyno_view)
