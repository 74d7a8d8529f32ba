gpudyno_library(report
  SOURCES csv.cpp labels.cpp progress.cpp spec_sheet.cpp sweep_table.cpp table.cpp terminal.cpp
          terminal_text.cpp
  LINK gpudyno_result)
