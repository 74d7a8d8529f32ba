// The local detector's second look, on the host, at a row that the screen did not settle.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/detect/noise_law.hpp"

namespace gpudyno::spectrum {

/// One window's estimate, for each cell.
struct NoiseShape {
  const float* weights;
  const float* variances;
};

/// For one thread at a time. `setup` and `law` must outlive it.
class RowSearch {
 public:
  RowSearch(const Setup& setup, const NoiseLaw& law);

  /// The row's spikes, the strongest first. `smear` is the most bins over which de-chirping may
  /// have spread a steady carrier.
  std::vector<Spike> spikes(std::span<const float> powers, NoiseShape shape, double smear);
  /// Whether so many bins or fewer lead from this one to a bin that is not searched.
  [[nodiscard]] bool near_unsearched(int bin, int reach) const;

 private:
  /// The mean of the noise in some bins.
  struct NoiseLevel {
    float mean;
    float bins;
    float least_threshold = 0;  ///< Where a few transforms outweigh the rest.
  };
  /// A local maximum over the threshold. Powers are over `noise`.
  struct Summit {
    int bin;
    float noise;
    float power;
    float threshold;
  };
  /// The test of whether so many bins on one side are themselves raised.
  struct Flank {
    int bins;
    float significant;
    float threshold;
  };

  void weigh(std::span<const float> powers);
  [[nodiscard]] NoiseLevel mean_under(std::size_t first, std::size_t end, float cut) const;
  [[nodiscard]] float first_guess(std::size_t first, std::size_t end) const;
  [[nodiscard]] NoiseLevel level_of(std::size_t first, std::size_t end, float start) const;
  [[nodiscard]] float geometric_mean(std::size_t first, std::size_t end) const;
  [[nodiscard]] NoiseLevel level_of_row() const;
  [[nodiscard]] NoiseLevel level_of_section(std::size_t first, std::size_t end,
                                            NoiseLevel row) const;
  [[nodiscard]] std::optional<NoiseLevel> level_if_uneven(std::size_t first, std::size_t end) const;
  void search_section(std::size_t first, std::size_t end, NoiseLevel row,
                      std::vector<Spike>& found);
  [[nodiscard]] NoiseLevel level_in_passband(int bin, NoiseLevel row) const;
  [[nodiscard]] float leakage_of_dc(int bin) const;
  [[nodiscard]] int beside(int bin, int offset) const;
  [[nodiscard]] int distance_to_dc(int bin) const;
  [[nodiscard]] bool apart_from_dc(int bin) const;
  [[nodiscard]] bool on_one_side_of_dc(int bin) const;
  [[nodiscard]] bool is_leakage(const Summit& summit, int direction) const;
  [[nodiscard]] bool flank_exceeds(const Summit& summit, int direction, int bins,
                                   float level) const;
  [[nodiscard]] bool on_raised_noise(const Summit& summit, int direction) const;
  [[nodiscard]] bool smeared_from_unsearched(const Summit& summit, int direction) const;
  [[nodiscard]] float power_over_floor(const Summit& summit, float row_level) const;

  const Setup* setup_;
  const NoiseLaw* law_;
  int bins_;
  bool real_;
  unsigned shift_;
  int lobe_;
  // Levels that one bin of noise passes with some chance, and what the noise under them comes to.
  float rare_;
  float mean_under_rare_;
  float mean_under_one_;
  float uncommon_;
  float common_;
  float capped_at_common_;
  float from_geometric_;
  float median_contrast_;
  std::array<Flank, 2> flanks_{};

  // Of the row at hand.
  std::span<const float> powers_;
  NoiseShape shape_{};
  double smear_ = 0;
  float floor_ = 0;
  std::vector<float> weighted_;
};

}  // namespace gpudyno::spectrum
