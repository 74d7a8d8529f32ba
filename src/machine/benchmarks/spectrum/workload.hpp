#pragma once

#include <cstddef>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "measure/bench.hpp"
#include "spectrum/fft/reference.hpp"

namespace gpudyno {

/// Noise with a tone in every row, room for the results, and the checks of those results.
///
/// Every row must give its tone as its spike, and must hold the energy of its samples. Rows spread
/// over the input are compared bin by bin with the reference.
class SpectrumWorkload {
 public:
  SpectrumWorkload(Bench& bench, std::size_t length, std::size_t samples);

  [[nodiscard]] const spectrum::Options& options() const { return options_; }
  [[nodiscard]] spectrum::Input input() const { return {input_.span().pointer(), samples_}; }
  /// Both arrays; empty one to leave it out.
  [[nodiscard]] spectrum::Output output() const;

  void poison() const;
  /// The error is in units of 2^-23 of the spectra's RMS value, so that its own RMS is the
  /// relative L2 error. Without spectra it is that of the spikes' powers.
  [[nodiscard]] Check check(const spectrum::Output& written) const;

  /// Of the local detector's screen. It must find every tone, and settle nearly every row.
  [[nodiscard]] Check check_screened() const;

 private:
  [[nodiscard]] std::size_t rows() const { return samples_ / options_.length; }
  [[nodiscard]] std::vector<double> stretch_sums(Span floats, bool squared) const;
  [[nodiscard]] Check check_spectra() const;
  [[nodiscard]] Check check_spikes() const;

  struct ProbedRow {
    std::size_t row;
    spectrum::ExactRow exact;
  };

  Bench* bench_;
  spectrum::Options options_;
  std::size_t samples_;
  Buffer input_;
  Buffer spectra_;
  Buffer spikes_;
  std::vector<double> energies_;
  std::vector<ProbedRow> probes_;
};

}  // namespace gpudyno
