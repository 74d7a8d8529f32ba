gpudyno_library(spectrum
  SOURCES fft/plan.cpp fft/setup.cpp fft/windows.cpp fft/cpu/engine.cpp
          fft/cpu/library_transform.cpp detect/folds.cpp detect/hit_merger.cpp
          detect/pulse_stage.cpp detect/rates.cpp detect/sliding_buffer.cpp detect/spike_stage.cpp
          detect/stage.cpp detect/sweep.cpp detect/cpu/kernels.cpp detect/cpu/whiten.cpp
          detect/local_stage.cpp detect/noise_estimate.cpp detect/noise_law.cpp
          detect/pulse_check.cpp detect/row_search.cpp detect/signal_tracker.cpp
  SIMD    detect/cpu/fold.cpp fft/cpu/row_steps.cpp fft/cpu/simd_transform.cpp
  CUDA    fft/cuda/cufft.cpp fft/cuda/engine.cpp fft/cuda/fused_transform.cpp
          fft/cuda/library_transform.cpp fft/cuda/pipeline.cpp detect/cuda/noise.cu
          detect/cuda/kernels.cpp detect/cuda/fold.cu detect/cuda/whiten.cu fft/cuda/finish.cu
          fft/cuda/cluster_pass.cu fft/cuda/l2_halves.cu fft/cuda/one_pass.cu fft/cuda/two_pass.cu
  NO_CUDA fft/cuda/no_cuda.cpp
  LINK gpudyno_device)
target_include_directories(gpudyno_spectrum SYSTEM PRIVATE
  ${GPUDYNO_KISSFFT_HEADERS} ${GPUDYNO_BOOST_MATH_HEADERS})

gpudyno_library(spectrum_reference SOURCES fft/reference.cpp LINK gpudyno_spectrum)

gpudyno_library(spectrum_formats
  SOURCES formats/bytes.cpp formats/detect.cpp formats/encoding.cpp formats/npy.cpp
          formats/payload.cpp formats/recording.cpp formats/sah.cpp formats/sigmf.cpp
          formats/tar.cpp formats/wav.cpp
          formats/bitshuffle.cpp formats/filterbank.cpp formats/guppi.cpp formats/guppi_header.cpp
          formats/hdf5_api.cpp formats/hdf5_reader.cpp formats/hdf5_writer.cpp formats/sigproc.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
# UBSan's checks of every pointer take much of the sanitizer build's time, so the preset leaves
# them out. The readers of users' bytes keep them.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=address,undefined")
  target_compile_options(gpudyno_spectrum_formats PRIVATE -fsanitize=null,alignment,pointer-overflow)
endif()

gpudyno_library(spectrum_stream
  SOURCES stream/analyse.cpp stream/axes.cpp stream/blocks.cpp stream/choose_device.cpp
          stream/clipping.cpp stream/signals.cpp stream/hits_file.cpp stream/job.cpp stream/non_finite.cpp
          stream/output_names.cpp stream/overview.cpp stream/pipeline.cpp stream/ring.cpp stream/sample_feed.cpp
          stream/sinks.cpp stream/spectra_file.cpp stream/spool.cpp stream/stream_context.cpp
          stream/sweep_run.cpp stream/tally.cpp stream/band_search.cpp stream/filterbank_run.cpp
          stream/block_reader.cpp stream/open_rows.cpp
  LINK gpudyno_spectrum_formats gpudyno_spectrum gpudyno_staging)
gpudyno_cuda_kernels(gpudyno_spectrum_stream arrange stream/arrange.cu)

gpudyno_library(spectrum_drift
  SOURCES drift/cpu/kernels.cpp drift/hunt.cpp drift/stack.cpp drift/take_out.cpp drift/track.cpp
          drift/tree.cpp
  SIMD    drift/cpu/combine.cpp drift/cpu/weigh.cpp
  CUDA    drift/cuda/kernels.cpp drift/cuda/tree.cu
  NO_CUDA drift/cuda/no_cuda.cpp
  LINK gpudyno_spectrum)

gpudyno_library(spectrum_survey
  SOURCES drift/cadence.cpp drift/events.cpp drift/inject.cpp drift/lists.cpp drift/pictures.cpp
          drift/sample_scan.cpp drift/scan.cpp drift/search.cpp drift/signal.cpp drift/survey.cpp
  LINK gpudyno_spectrum_drift gpudyno_spectrum_stream)

gpudyno_library(spectrum_views COLD
  SOURCES views/page.cpp views/summary.cpp views/sweep_sections.cpp views/tables.cpp
          views/drift_page.cpp views/drift_summary.cpp
  LINK gpudyno_view gpudyno_spectrum_survey)
gpudyno_embed(gpudyno_spectrum_views candidate_js views/candidate.js)
gpudyno_embed(gpudyno_spectrum_views hits_js views/hits.js)
gpudyno_embed(gpudyno_spectrum_views waterfall_js views/waterfall.js)
