gpudyno_library(spectrum_views
  SOURCES page.cpp summary.cpp sweep_sections.cpp
  LINK gpudyno_report gpudyno_spectrum_stream)
gpudyno_embed(gpudyno_spectrum_views hits_js hits.js)
gpudyno_embed(gpudyno_spectrum_views waterfall_js waterfall.js)
