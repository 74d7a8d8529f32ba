#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {

/// A container's extents, joined into one run of bytes. Read like the Bytes beneath it.
class Payload {
 public:
  /// Finds all of a file's extents at once, and a pipe's as they come.
  explicit Payload(Container& container);

  /// Of a pipe, known once its end has been met.
  [[nodiscard]] std::optional<std::uint64_t> size() const;
  std::size_t read(std::uint64_t position, std::span<char> into);

 private:
  struct PayloadPiece {
    std::uint64_t position = 0;
    Extent extent;

    [[nodiscard]] std::uint64_t end() const { return position + extent.bytes; }
  };

  void trim_last();
  void add_next();

  Container& container_;
  std::vector<PayloadPiece> pieces_{PayloadPiece{0, {0, 0}}};  // Of a pipe, only the current one.
  bool complete_ = false;
};

}  // namespace gpudyno::spectrum
