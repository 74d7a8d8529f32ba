gpudyno_library(analysis
  SOURCES judge.cpp notes.cpp probe_notes.cpp
  LINK gpudyno_result)
