gpudyno_library(runner
  SOURCES channel.cpp inventory.cpp jobs.cpp run.cpp selection.cpp serve.cpp supervisor.cpp
          this_host.cpp watch.cpp
          burn.cpp burn_jobs.cpp burn_log.cpp
  LINK gpudyno_benchmarks gpudyno_burner)
