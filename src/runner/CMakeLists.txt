gpudyno_library(runner
  SOURCES channel.cpp inventory.cpp jobs.cpp run.cpp selection.cpp serve.cpp supervisor.cpp
          this_host.cpp
  LINK gpudyno_benchmarks)
