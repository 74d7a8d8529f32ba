# What libgpudyno needs for find_tuned(), which evaluates a winner's conditions.
gpudyno_library(expression
  SOURCES problem/expression/datum.cpp problem/expression/evaluate.cpp
          problem/expression/expression.cpp problem/expression/functions.cpp
          problem/expression/parser.cpp problem/expression/tokens.cpp problem/expression/words.cpp
  LINK gpudyno_result)
gpudyno_library(winners COLD
  SOURCES winners/lookup.cpp winners/store.cpp winners/validity.cpp
  LINK gpudyno_device gpudyno_expression)

gpudyno_library(tune_problem
  SOURCES problem/callable.cpp problem/files.cpp problem/located_json.cpp problem/operand.cpp problem/problem.cpp
          problem/t1.cpp problem/toml.cpp problem/whole_numbers.cpp
          search/schedule.cpp search/space.cpp search/surrogate.cpp
  LINK gpudyno_device gpudyno_expression)

# It links no compiler and no worker.
gpudyno_library(referee COLD
  SOURCES referee/patterns.cpp referee/plan.cpp referee/referee.cpp referee/speed.cpp
          referee/tolerance.cpp referee/trial.cpp
  LINK gpudyno_tune_problem)

gpudyno_library(tune COLD
  SOURCES messages.cpp tune.cpp compile/build.cpp compile/compilers.cpp compile/nvrtc.cpp
          compile/opencl.cpp compile/signature.cpp compile/sources.cpp
          compile/standard_headers.cpp compile/nvcc.cpp compile/host_reference.cpp
          trial/checking.cpp trial/examination.cpp trial/harness.cpp trial/strictness.cpp
          trial/trial_job.cpp trial/utility_kernels.cpp trial/widening.cpp trial/workspace.cpp
          trial/callables.cpp trial/calling.cpp trial/conduct.cpp trial/launching.cpp trial/race.cpp
          trial/rounding.cpp
          run/builds.cpp run/cache.cpp run/limits.cpp run/records.cpp run/sanitizer.cpp run/standings.cpp
          run/t4.cpp run/target.cpp run/trials.cpp run/tuning_run.cpp run/verdict.cpp
          winners/saving.cpp
  LINK gpudyno_measure gpudyno_referee gpudyno_winners gpudyno_worker)
# It loops over every number, and its macros must stay out of the other files.
target_sources(gpudyno_tune PRIVATE trial/kernels_cpu.cpp)
set_source_files_properties(trial/kernels_cpu.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O2;-ffp-contract=off")

gpudyno_library(tune_starter COLD
  SOURCES problem/starter/arrays.cpp problem/starter/host_code.cpp problem/starter/launch.cpp problem/starter/layout.cpp
          problem/starter/macros.cpp problem/starter/reference.cpp problem/starter/starter.cpp
  LINK gpudyno_tune)
target_include_directories(gpudyno_tune_problem SYSTEM PRIVATE ${GPUDYNO_TOML_HEADERS})
# toml++ takes long to optimise, for nothing.
set_source_files_properties(problem/toml.cpp PROPERTIES COMPILE_OPTIONS -O0)
gpudyno_portable_kernels(gpudyno_tune utility_kernels
  problem/elements.h trial/tally.h trial/kernels.cl)

gpudyno_library(tune_views COLD SOURCES views/views.cpp LINK gpudyno_view)
