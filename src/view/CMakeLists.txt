gpudyno_library(view COLD
  SOURCES csv.cpp page.cpp progress.cpp table.cpp terminal_text.cpp
  LINK gpudyno_result)
gpudyno_embed(gpudyno_view chart_js ${GPUDYNO_CHART_JS})
gpudyno_embed(gpudyno_view page_css page.css)
gpudyno_embed(gpudyno_view page_js page.js)
