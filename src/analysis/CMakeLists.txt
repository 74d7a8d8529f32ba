gpudyno_library(analysis
  SOURCES compare.cpp criteria.cpp judge.cpp merge.cpp notes.cpp probe_notes.cpp sustained.cpp
          core_ranking.cpp hybrid_note.cpp
          findings/evidence.cpp findings/sensors.cpp findings/siblings.cpp findings/speed.cpp findings/tuning.cpp
          products.cpp offload/amdahl.cpp offload/forecast.cpp offload/job.cpp offload/rates.cpp
  LINK gpudyno_result)
