gpudyno_library(runner
  SOURCES channel.cpp inventory.cpp jobs.cpp run.cpp selection.cpp serve.cpp supervisor.cpp
          this_host.cpp watch.cpp
          burn.cpp burn_jobs.cpp burn_log.cpp
          cluster.cpp posts.cpp hybrid.cpp hybrid_orders.cpp hybrid_roster.cpp hybrid_split.cpp
  LINK gpudyno_cluster gpudyno_benchmarks gpudyno_burner)
