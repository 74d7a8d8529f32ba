gpudyno_library(winners
  SOURCES lookup.cpp store.cpp
  LINK gpudyno_device gpudyno_result)
