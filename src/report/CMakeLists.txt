gpudyno_library(report
  SOURCES csv.cpp labels.cpp progress.cpp spec_sheet.cpp sweep_table.cpp table.cpp terminal.cpp
          terminal_text.cpp
          html/page.cpp
  LINK gpudyno_result)
gpudyno_embed(gpudyno_report chart_js ${GPUDYNO_CHART_JS})
gpudyno_embed(gpudyno_report page_css html/page.css)
gpudyno_embed(gpudyno_report page_js html/page.js)
