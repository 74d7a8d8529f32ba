#pragma once

#include <vector>

#include "machine/verdict/evidence.hpp"

namespace gpudyno {

/// One host's GPUs of one specification, and the copies between them. They are numbered from 0.
class Fabric {
 public:
  using Gpus = std::vector<std::size_t>;

  /// `places` are those of its GPUs in `devices`.
  Fabric(const std::vector<Evidence>& devices, Gpus places);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  [[nodiscard]] std::size_t place(std::size_t gpu) const { return places_[gpu]; }
  [[nodiscard]] const Evidence& gpu(std::size_t gpu) const { return (*devices_)[places_[gpu]]; }
  /// Those that took part in any copy.
  [[nodiscard]] const Gpus& measured() const { return measured_; }

  /// Null if it was not measured.
  [[nodiscard]] const Measurement* copy(std::size_t from, std::size_t to) const {
    return copies_[from * size() + to];
  }
  /// The fastest copy either way between one of these and one of those, or null.
  [[nodiscard]] const Measurement* best_between(const Gpus& these, const Gpus& those) const;
  [[nodiscard]] const Measurement* best_of(std::size_t gpu) const {
    return best_between({gpu}, measured_);
  }
  [[nodiscard]] const Measurement* best() const { return best_between(measured_, measured_); }

  /// Whether a copy is faster than PCIe could carry it.
  [[nodiscard]] bool is_on_nvlink(const Measurement* copy) const;
  /// The sets that are joined by NVLink, or, without any, by the fastest kind of path. Largest
  /// first.
  [[nodiscard]] std::vector<Gpus> islands() const;

 private:
  const std::vector<Evidence>* devices_;
  Gpus places_;
  Gpus measured_;
  std::vector<const Measurement*> copies_;
};

/// A copy under this share of another takes a different kind of path.
inline constexpr double other_path_share = 0.7;

/// Those of two GPUs or more.
std::vector<Fabric> fabrics_of(const std::vector<Evidence>& devices);

}  // namespace gpudyno
