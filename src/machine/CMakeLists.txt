# Judging and showing need no device, so they take only these files of the benchmarks' folders.
set(described description.cpp arithmetic/description.cpp cores/description.cpp cores/map.cpp
  cores/ranking.cpp cores/views.cpp gemm/description.cpp gemm/size.cpp gemm/speed_ups.cpp
  gemm/table.cpp hybrid/description.cpp memory/description.cpp offload/description.cpp
  powerspectrum/description.cpp probes/description.cpp probes/lessons.cpp spectrum/description.cpp
  collective/description.cpp tensor/description.cpp transfer/description.cpp)
gpudyno_library(judging COLD
  SOURCES verdict/actions.cpp verdict/explanations.cpp verdict/records.cpp views/monitoring.cpp
          verdict/compare.cpp verdict/criteria.cpp verdict/evidence.cpp verdict/fabric.cpp
          verdict/floors.cpp verdict/judge.cpp verdict/link.cpp verdict/pairs.cpp burn/endurance.cpp
          verdict/notes.cpp verdict/sensors.cpp verdict/siblings.cpp verdict/speed.cpp
          burn/sustained.cpp offload/amdahl.cpp offload/forecast.cpp offload/job.cpp
          offload/json.cpp offload/rates.cpp offload/screen.cpp views/figures.cpp views/groups.cpp
          views/labels.cpp views/report_page.cpp views/roofline.cpp views/series_plots.cpp
          views/series_table.cpp views/spec_sheet.cpp views/terminal.cpp views/verdicts.cpp
          views/compare/files.cpp views/compare/screens.cpp views/compare/tables.cpp
          burn/description.cpp burn/gauges.cpp
  LINK gpudyno_view)
list(TRANSFORM described PREPEND benchmarks/)
target_sources(gpudyno_judging PRIVATE ${described})
gpudyno_embed(gpudyno_judging core_map_js benchmarks/cores/map.js)
gpudyno_embed(gpudyno_judging findings_md ${PROJECT_SOURCE_DIR}/docs/reference/findings.md)

gpudyno_library(placement COLD
  SOURCES placement/bind_thread.cpp placement/binding_text.cpp placement/placement.cpp
          placement/preference.cpp
  LINK gpudyno_device gpudyno_judging gpudyno_launcher)

add_subdirectory(benchmarks)

gpudyno_library(burn
  SOURCES burn/burn.cpp burn/burner.cpp burn/jobs.cpp burn/log.cpp burn/patterns.cpp
  LINK gpudyno_run)
gpudyno_portable_kernels(gpudyno_burn burn burn/pattern.h burn/kernels.cl)

gpudyno_library(run COLD
  SOURCES run/jobs.cpp run/limit.cpp run/repeat.cpp run/run.cpp run/selection.cpp run/watch.cpp
          run/host_run.cpp run/schedule.cpp health/health.cpp
  LINK gpudyno_benchmarks)
