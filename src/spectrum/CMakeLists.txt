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
          fft/cuda/one_pass.cu fft/cuda/two_pass.cu
  NO_CUDA fft/cuda/no_cuda.cpp
  LINK gpudyno_device)
target_include_directories(gpudyno_spectrum SYSTEM PRIVATE
  ${GPUDYNO_KISSFFT_HEADERS} ${GPUDYNO_BOOST_MATH_HEADERS})

gpudyno_library(spectrum_reference SOURCES fft/reference.cpp LINK gpudyno_spectrum)

gpudyno_library(spectrum_formats
  SOURCES formats/bytes.cpp formats/detect.cpp formats/encoding.cpp formats/npy.cpp
          formats/payload.cpp formats/recording.cpp formats/sah.cpp formats/sigmf.cpp
          formats/tar.cpp formats/wav.cpp
  LINK gpudyno_core nlohmann_json::nlohmann_json)
# UBSan's checks of every pointer take much of the sanitizer build's time, so the preset leaves
# them out. The readers of users' bytes keep them.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=address,undefined")
  target_compile_options(gpudyno_spectrum_formats PRIVATE -fsanitize=null,alignment,pointer-overflow)
endif()

gpudyno_library(spectrum_stream
  SOURCES stream/analyse.cpp stream/axes.cpp stream/blocks.cpp stream/choose_device.cpp
          stream/clipping.cpp stream/signals.cpp stream/hits_file.cpp stream/job.cpp stream/non_finite.cpp
          stream/output_names.cpp stream/overview.cpp stream/pipeline.cpp stream/ring.cpp
          stream/sinks.cpp stream/spectra_file.cpp stream/spool.cpp stream/stream_context.cpp
          stream/sweep_run.cpp stream/tally.cpp
  LINK gpudyno_spectrum_formats gpudyno_spectrum gpudyno_staging)

gpudyno_library(spectrum_views COLD
  SOURCES views/page.cpp views/summary.cpp views/sweep_sections.cpp
  LINK gpudyno_view gpudyno_spectrum_stream)
gpudyno_embed(gpudyno_spectrum_views hits_js views/hits.js)
gpudyno_embed(gpudyno_spectrum_views waterfall_js views/waterfall.js)
