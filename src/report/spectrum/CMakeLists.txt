gpudyno_library(spectrum_views
  SOURCES page.cpp summary.cpp
  LINK gpudyno_report gpudyno_spectrum_stream)
gpudyno_embed(gpudyno_spectrum_views waterfall_js waterfall.js)
