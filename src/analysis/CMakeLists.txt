gpudyno_library(analysis
  SOURCES judge.cpp notes.cpp
  LINK gpudyno_result)
