#include "spectrum/formats/payload.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"

namespace gpudyno::spectrum {
namespace {

/// Twice what a KiwiSDR, which starts a chunk every 2 KiB, can fit into a WAV file.
constexpr std::size_t max_extents = std::size_t{1} << 22;

}  // namespace

Payload::Payload(Container& container) : container_(container) {
  while (container_.bytes->seekable() && !complete_) {
    add_next();
    if (pieces_.size() > max_extents) {
      container_.refuse(formatted("has over {} chunks of samples", max_extents));
    }
  }
}

std::optional<std::uint64_t> Payload::size() const {
  return complete_ ? std::optional(pieces_.back().end()) : std::nullopt;
}

void Payload::trim_last() {
  Extent& last = pieces_.back().extent;
  if (const auto size = container_.bytes->size()) {
    last.bytes = std::min(last.bytes, *size - std::min(*size, last.offset));
  }
}

void Payload::add_next() {
  const std::optional<Extent> next = container_.next_extent();
  // Looking for the next extent may have met the pipe's end, inside one that was skipped.
  trim_last();
  complete_ = !next;
  if (!next) return;
  const PayloadPiece piece{pieces_.back().end(), *next};
  if (!container_.bytes->seekable()) pieces_.clear();
  pieces_.push_back(piece);
  trim_last();
}

std::size_t Payload::read(std::uint64_t position, std::span<char> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const std::uint64_t at = position + done;
    const auto piece = std::ranges::upper_bound(pieces_, at, {}, &PayloadPiece::end);
    if (piece == pieces_.end()) {
      // What a header promised is not held against a pipe that Ctrl-C has cut short.
      if (complete_ || interrupted()) break;
      add_next();
      continue;
    }
    const std::size_t count = std::min(into.size() - done, piece->end() - at);
    const std::size_t got = container_.bytes->read(piece->extent.offset + (at - piece->position),
                                                   into.subspan(done, count));
    done += got;
    if (got < count) trim_last();
  }
  return done;
}

}  // namespace gpudyno::spectrum
