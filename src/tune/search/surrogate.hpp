#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tune/search/space.hpp"

namespace gpudyno::tune {

/// A Gaussian process over a fixed pool of configurations: it expects like configurations to be
/// alike in speed, and knows where it has not looked.
class Surrogate {
 public:
  Surrogate(const SearchSpace& space, std::vector<Configuration> pool);

  [[nodiscard]] const std::vector<Configuration>& pool() const { return pool_; }
  /// Positions in the pool, in the order of observe().
  [[nodiscard]] const std::vector<std::size_t>& observed() const { return observed_; }

  /// Doubt shrinks around a configuration at once, before its speed is known, so that
  /// configurations that are tried side by side differ.
  void observe(std::size_t position);

  /// The unobserved position whose expected improvement on the best speed is largest. `speeds`
  /// belong to the first positions observed.
  [[nodiscard]] std::size_t most_promising(std::span<const double> speeds) const;

 private:
  /// Where a parameter's value lies among the others.
  struct Place {
    float rank = 0;  ///< From 0 to 1.
    bool power_of_two = false;
  };
  struct SurrogateAxis {
    std::vector<Place> places;          ///< By digit.
    std::vector<std::uint32_t> digits;  ///< By position in the pool.
  };

  static std::vector<Place> places_of(const std::vector<Datum>& values);
  [[nodiscard]] std::vector<float> likeness_to(std::size_t position) const;

  std::vector<Configuration> pool_;
  std::vector<SurrogateAxis> axes_;
  std::vector<std::size_t> observed_;
  /// The Cholesky factor of the observed covariances, extended to the whole pool, and its diagonal.
  std::vector<std::vector<float>> factor_;
  std::vector<float> pivots_;
  std::vector<float> variances_;
};

}  // namespace gpudyno::tune
