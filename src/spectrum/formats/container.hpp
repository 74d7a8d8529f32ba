// What a format's parser finds out: what the samples are, and where they lie.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudyno/error.hpp"
#include "spectrum/formats/bytes.hpp"
#include "spectrum/formats/encoding.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

inline constexpr std::uint64_t max_channels = 4096;

/// A run of bytes that holds only samples. The input may end before it does.
struct Extent {
  /// Longer than any input, and short enough to add to an offset.
  static constexpr std::uint64_t to_the_end = std::uint64_t{1} << 62;

  std::uint64_t offset = 0;
  std::uint64_t bytes = to_the_end;
};

struct Container {
  std::string name;
  Warn warn;
  std::unique_ptr<Bytes> bytes;
  RecordingInfo info;
  /// Two real channels are I and Q, unless the user picks one of them.
  bool may_be_iq = false;
  /// Each channel lies whole after the one before, instead of their samples taking turns.
  bool planar = false;
  /// Only its first bytes have been looked at: it is for a GuppiStem to read.
  bool guppi = false;
  /// Gives the extents in order, then nothing. On a pipe it is called only once the extent before
  /// has been read, so it can also judge what follows that extent.
  std::function<std::optional<Extent>()> next_extent;

  /// Both put the recording's name before `predicate`.
  [[noreturn]] void refuse(const std::string& predicate) const {
    throw Error(Error::Kind::input, subject() + predicate);
  }
  void remark(const std::string& predicate) const { warn(subject() + predicate); }

  void set_extents(std::vector<Extent> extents) {
    next_extent = [extents = std::move(extents), next = std::size_t{0}]() mutable {
      return next < extents.size() ? std::optional(extents[next++]) : std::nullopt;
    };
  }

  [[nodiscard]] std::string subject() const {
    return name == "-" ? "standard input " : "'" + name + "' ";
  }
};

/// Opens the input and parses its header. `format` is the user's word for it, or empty.
void open_container(Container& container, const std::string& format);

// Each of these fills in a Container whose `bytes` are open, and which stays where it is.
void parse_wav(Container& container);
void parse_npy(Container& container);
void parse_sah(Container& container);
void parse_sigmf_archive(Container& container);
/// `bytes` are the metadata's, and become the data's. `data_name` is the usual name of the data.
void parse_sigmf(Container& container, const std::string& data_name);

struct TarMember {
  std::string name;
  Extent extent;
};
/// The regular files of a tar archive.
std::vector<TarMember> tar_members(const Container& container);

/// The number that `text` starts with.
template <typename T>
std::optional<T> leading_number(std::string_view text) {
  T value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() ? std::optional(value) : std::nullopt;
}

/// What follows the first `marker`; empty if there is none.
inline std::string_view text_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

/// Text from a file, cut short enough to stand in a message.
inline std::string excerpt(std::string_view text) {
  return text.size() <= 60 ? std::string(text) : std::string(text.substr(0, 57)) + "...";
}

}  // namespace gpudyno::spectrum
