gpudyno_library(place
  SOURCES bind_thread.cpp launcher.cpp placement.cpp preference.cpp seating_text.cpp
  LINK gpudyno_analysis gpudyno_device)
