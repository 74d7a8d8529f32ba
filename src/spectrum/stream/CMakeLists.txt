gpudyno_library(spectrum_stream
  SOURCES analyse.cpp axes.cpp blocks.cpp choose_device.cpp dropout.cpp hits_file.cpp job.cpp
          non_finite.cpp output_names.cpp overview.cpp pipeline.cpp ring.cpp sinks.cpp
          spectra_file.cpp spool.cpp station.cpp sweep_run.cpp tally.cpp
  LINK gpudyno_spectrum_formats gpudyno_spectrum gpudyno_feed)
