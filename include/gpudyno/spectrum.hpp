// Power spectra and spike search in one pass. See docs/reference/spectrum-library.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t max_length = std::size_t{1} << 24;
inline constexpr std::size_t max_spikes_per_row = 64;

/// Complex (I, then Q) or real samples in the machine's byte order. Integers keep their values,
/// unsigned ones less 127.5.
enum class Format : std::uint8_t { cu8, cs8, cs16, cf32, ru8, rs8, rs16, rf32 };

/// The periodic windows of scipy.signal.get_window; `tukey` tapers a quarter of the length.
enum class Window : std::uint8_t {
  none,
  hann,
  hamming,
  blackman,
  blackmanharris,
  nuttall,
  flattop,
  bartlett,
  tukey
};

/// `raw` is |X|^2. The others are those of scipy.signal.spectrogram, one-sided for real samples.
enum class Scale : std::uint8_t { raw, spectrum, density };

constexpr bool is_real(Format format) { return format >= Format::ru8; }

constexpr std::size_t sample_bytes(Format format) {
  const std::size_t parts = is_real(format) ? 1 : 2;
  if (format == Format::cf32 || format == Format::rf32) return 4 * parts;
  return format == Format::cs16 || format == Format::rs16 ? 2 * parts : parts;
}

/// The name of each Window, in the order of the enumeration.
GPUDYNO_API std::span<const std::string_view> window_names();

/// The ratio that one bin of noise passes with probability e^-22, after `integrate` averages.
GPUDYNO_API double default_threshold(std::size_t integrate);

/// Bins `first` to `last`, both included, in FFT order.
struct BinRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

// Empty braces let callers leave a member out without a warning from -Wextra.
// NOLINTBEGIN(readability-redundant-member-init)

struct Options {
  std::string device = "cpu";  ///< "cpu" or "cuda:N".
  Format format = Format::cf32;
  bool swap_iq = false;  ///< Q comes before I.

  std::size_t length = 1024;  ///< 2 to max_length. Powers of two from 8 to 2^20 are the fast ones.
  Window window = Window::none;
  std::size_t overlap = 0;    ///< Samples that successive transforms share.
  std::size_t integrate = 1;  ///< Transforms averaged into one row.

  // These four shape the spectra and leave the spikes as they are.
  Scale scale = Scale::raw;
  double sample_rate = 1;  ///< In Hz, for Scale::density.
  bool decibels = false;
  bool shift = false;  ///< Negative frequencies first, as numpy.fft.fftshift. Complex samples only.

  std::optional<double> threshold{};  ///< Absent: default_threshold(integrate).
  std::size_t spikes_per_row = 1;
  std::vector<BinRange> exclude{};  ///< Never reported, though they count in the row's mean.

  int threads = 0;        ///< On the CPU; 0 takes OpenMP's default.
  bool portable = false;  ///< On CUDA, use only what compute capability 7.5 offers.
};

/// One of a row's `spikes_per_row` slots, which hold its largest bins above the threshold: the
/// strongest first, the lower bin on a tie.
struct alignas(8) Spike {
  std::uint32_t bin = 0;  ///< In FFT order. 0 in an empty slot, as bin 0 is never searched.
  float power = 0;        ///< Over the row's mean. 0 in an empty slot; NaN in a spoiled row.

  [[nodiscard]] constexpr bool found() const { return bin != 0; }
  /// The row met a NaN or an infinity, or its power overflowed.
  [[nodiscard]] constexpr bool spoiled() const { return !(power >= 0); }
};

/// Consecutive samples, aligned to one sample. A CUDA plan takes host or device memory.
struct Input {
  const void* samples = nullptr;
  std::size_t count = 0;
};

/// Where rows go; an empty span is not computed. A CUDA plan takes host or device memory.
struct Output {
  std::span<float> spectra{};  ///< rows x bins()
  std::span<Spike> spikes{};   ///< rows x spikes_per_row
};

// NOLINTEND(readability-redundant-member-init)

/// A cudaStream_t, null for the default stream. CPU plans ignore it.
using Stream = void*;

/// Owns the tables and scratch memory for one set of options, so that running allocates nothing.
///
/// A CPU plan returns when its work is done. A CUDA plan queues its work on the stream, copies of
/// host memory included, and waits only where pageable memory makes CUDA wait. A plan serves one
/// thread and one stream at a time: to overlap blocks, give each stream a plan and pinned memory.
/// Every failure throws gpudyno::Error.
class GPUDYNO_API Plan {
 public:
  explicit Plan(const Options& options);
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// The options, with the threshold filled in.
  [[nodiscard]] const Options& options() const;
  /// Values in a row: the length, or length / 2 + 1 for real samples.
  [[nodiscard]] std::size_t bins() const;
  /// Whole rows in that many samples.
  [[nodiscard]] std::size_t rows(std::size_t samples) const;
  /// Samples that so many rows read.
  [[nodiscard]] std::size_t samples(std::size_t rows) const;
  /// Samples from one row's start to the next's: (length - overlap) * integrate.
  [[nodiscard]] std::size_t row_step() const;

  /// Computes rows(input.count) rows and returns that number. The next block of a recording starts
  /// rows * row_step() samples on.
  std::size_t run(const Input& input, const Output& output, Stream stream = nullptr);

  /// For a row too long to hold at once: adds the input's whole transforms, at most as many as the
  /// row still lacks, and returns their number. Each moves the input on by length - overlap.
  std::size_t add_to_row(const Input& input, Stream stream = nullptr);
  /// Writes the row that add_to_row has filled with `integrate` transforms, and starts a new one.
  void finish_row(const Output& output, Stream stream = nullptr);

  /// Blocks until the stream's work is done, for callers that do not use CUDA themselves.
  void wait(Stream stream = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpudyno::spectrum
