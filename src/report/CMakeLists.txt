gpudyno_library(report
  SOURCES csv.cpp labels.cpp progress.cpp spec_sheet.cpp sweep_table.cpp table.cpp terminal.cpp
          terminal_text.cpp
          burn_gauges.cpp figures.cpp verdicts.cpp
          cores/map.cpp cores/views.cpp
          compare/files.cpp compare/screens.cpp compare/tables.cpp
          html/burn_plots.cpp html/groups.cpp html/page.cpp html/report.cpp html/roofline.cpp
          html/power_grid.cpp html/sweep_plots.cpp
          tuning/ranking.cpp tuning/views.cpp
          products.cpp html/product_plots.cpp offload/json.cpp offload/screen.cpp
  LINK gpudyno_analysis)
gpudyno_embed(gpudyno_report chart_js ${GPUDYNO_CHART_JS})
gpudyno_embed(gpudyno_report core_map_js cores/map.js)
gpudyno_embed(gpudyno_report page_css html/page.css)
gpudyno_embed(gpudyno_report page_js html/page.js)
