// WAV: RIFF, its big-endian twin RIFX, and RF64 and BW64, whose lengths have 64 bits.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::uint64_t unknown_wav_length = 0xffffffff;
constexpr std::uint64_t max_side_chunk = 16 * MiB;

bool is_chunk_name(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == ' ' || c == '_'; };
  return name.size() == 4 && std::ranges::all_of(name, fits);
}

/// Goes from chunk to chunk, and trusts a length only if a chunk or the end comes after it:
/// recorders leave it stale when they are killed, and let it wrap around at 4 GiB.
class WavWalker {
 public:
  explicit WavWalker(Container& container)
      : container_(container), big_endian_(container.bytes->peek(0, 4) == "RIFX") {}

  std::optional<Extent> next() {
    while (!finished_) {
      if (!find_chunk()) return what_remains();
      const std::string header = peek(end_, 8);
      const std::string name = header.substr(0, 4);
      // Files joined by `cat`: the second header is passed over like a chunk.
      std::uint64_t length = name == "RIFF" ? 4 : field(header, 4, 4);
      const std::uint64_t start = end_ + 8;
      after_data_ = name == "data";
      if (after_data_ && length == unknown_wav_length) {
        finished_ = !long_length_;
        length = std::min(long_length_.value_or(Extent::to_the_end), Extent::to_the_end);
        long_length_.reset();
      }
      end_ = start + length;
      odd_ = length % 2 != 0;
      if (after_data_) {
        if (format_.empty()) container_.refuse("has no 'fmt ' chunk before its samples");
        data_ = {start, length};
        return data_;
      }
      read_side_chunk(name, start, std::min(length, 64 * KiB));
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string peek(std::uint64_t offset, std::size_t count) const {
    return container_.bytes->peek(offset, count);
  }

  [[nodiscard]] std::uint64_t field(std::string_view chunk, std::size_t at,
                                    std::size_t size) const {
    return unsigned_from(chunk.substr(at, size), big_endian_);
  }

  /// Whether a chunk starts `skip` bytes after the last one's end. Samples can look like a name.
  bool chunk_follows(std::size_t skip) {
    constexpr std::array known{"data", "fmt ", "LIST", "kiwi", "auxi", "JUNK", "id3 ", "RIFF"};
    const std::string header = peek(end_, skip + 8);
    if (header.size() < skip + 8) return false;
    const std::string name = header.substr(skip, 4);
    if (!is_chunk_name(name)) return false;
    if (!after_data_ || std::ranges::find(known, name) != known.end()) return true;

    const std::uint64_t length = field(header, skip + 4, 4);
    if (length > max_side_chunk) return false;
    const std::string ahead = peek(end_, skip + 8 + length + 5);
    if (ahead.size() < skip + 8 + length) return false;
    const std::string_view after = std::string_view(ahead).substr(skip + 8 + length);
    return after.size() <= 1 || is_chunk_name(after.substr(length % 2, 4));
  }

  /// A chunk of odd length should be padded, but not every writer knows.
  bool find_chunk() {
    if (odd_ && peek(end_, 4) != "data" && chunk_follows(1)) {
      ++end_;
      return true;
    }
    return chunk_follows(0);
  }

  std::optional<Extent> what_remains() {
    finished_ = true;
    if (!data_) container_.refuse("has no 'data' chunk; its header is cut off or damaged");
    const std::string rest = peek(end_, 9);
    const std::uint64_t size = container_.bytes->size().value_or(end_);
    if (after_data_ && size < end_) {
      container_.remark(
          formatted("ends early: its header gives {} bytes of samples from byte {} "
                    "on, but {} are there",
                    data_->bytes, data_->offset, size - data_->offset));
    }
    if (rest.size() <= 8 || rest.starts_with("TAG") || rest.starts_with("ID3")) return std::nullopt;
    if (!after_data_) {
      container_.remark(formatted("holds no chunk at byte {}; the rest is left out", end_));
      return std::nullopt;
    }
    container_.remark(
        formatted("goes on after the {} bytes of samples that its header gives; the "
                  "rest, from byte {}, is read as samples too",
                  data_->bytes, end_));
    return Extent{end_};
  }

  void read_side_chunk(const std::string& name, std::uint64_t start, std::size_t length) {
    if (name == "fmt ") {
      read_format(peek(start, length));
    } else if (name == "ds64") {
      const std::string sizes = peek(start, length);
      if (sizes.size() < 16) container_.refuse("has a cut-off 'ds64' chunk");
      long_length_ = field(sizes, 8, 8);
    } else if (name == "auxi") {
      read_tuning(peek(start, length));
    }
  }

  void read_format(const std::string& chunk) {
    constexpr std::uint64_t pcm = 1;
    constexpr std::uint64_t ieee_float = 3;
    constexpr std::uint64_t extensible = 0xfffe;
    if (!format_.empty()) {
      if (chunk != format_) container_.refuse("has two 'fmt ' chunks that differ");
      return;
    }
    if (chunk.size() < 16) container_.refuse("has a cut-off 'fmt ' chunk");
    format_ = chunk;
    std::uint64_t code = field(chunk, 0, 2);
    if (code == extensible && chunk.size() >= 28) code = field(chunk, 24, 4) & 0xffff;
    if (code != pcm && code != ieee_float) {
      container_.refuse(formatted("is compressed (WAV format {:#x}); convert it to PCM", code));
    }
    const std::uint64_t channels = field(chunk, 2, 2);
    const std::uint64_t frame_bytes = field(chunk, 12, 2);
    const std::uint64_t bits = field(chunk, 14, 2);
    const std::uint64_t part_bytes = channels > 0 ? frame_bytes / channels : 0;
    const bool fills = ceil_div(bits, 8) == part_bytes || (bits == 24 && part_bytes == 4);
    if (part_bytes == 0 || part_bytes * channels != frame_bytes || !fills) {
      container_.refuse(
          formatted("has a header that contradicts itself: {} channels of {} bits "
                    "in {} bytes per sample",
                    channels, bits, frame_bytes));
    }
    using Number = Encoding::Number;
    const Number integer = part_bytes == 1 ? Number::unsigned_integer : Number::signed_integer;
    RecordingInfo& info = container_.info;
    info.encoding = {false, code == pcm ? integer : Number::floating, part_bytes, big_endian_};
    info.channels = channels;
    if (const std::uint64_t rate = field(chunk, 4, 4)) info.rate = static_cast<double>(rate);
  }

  /// SpectraVue's record, which most receivers copy, or SDR Console's XML in UTF-16.
  void read_tuning(std::string chunk) {
    double hz = 0;
    if (chunk.starts_with('<') || chunk.starts_with("\xff\xfe<")) {
      std::erase(chunk, '\0');
      hz = leading_number<double>(text_after(chunk, "RadioCenterFreq=\"")).value_or(0);
    } else if (chunk.size() >= 36) {
      hz = static_cast<double>(field(chunk, 32, 4));
    }
    if (std::isfinite(hz) && hz > 0) container_.info.tunings = {{0, hz}};
  }

  Container& container_;
  bool big_endian_;
  std::uint64_t end_ = 12;  // Of the last chunk.
  bool odd_ = false;
  bool after_data_ = false;
  bool finished_ = false;
  std::string format_;
  std::optional<std::uint64_t> long_length_;
  std::optional<Extent> data_;
};

}  // namespace

void parse_wav(Container& container) {
  container.info.kind = "WAV";
  container.may_be_iq = true;
  const auto walker = std::make_shared<WavWalker>(container);
  container.next_extent = [walker, first = walker->next()]() mutable {
    return first ? std::exchange(first, std::nullopt) : walker->next();
  };
}

}  // namespace gpudyno::spectrum
