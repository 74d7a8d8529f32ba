// SETI@home work units: a header that only looks like XML, and two bits a sample in 6-bit text.
#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

/// Real work units are a third of a MiB.
constexpr std::uint64_t max_work_unit = 16 * MiB;

std::string_view sah_value(std::string_view text, std::string_view tag) {
  const std::string_view value = text_after(text, formatted("<{}>", tag));
  return value.substr(std::min(value.find_first_not_of(" \t\r\n"), value.size()));
}

template <typename T>
T sah_number(const Container& container, std::string_view text, std::string_view tag) {
  const auto value = leading_number<T>(sah_value(text, tag));
  if (!value || !std::isfinite(*value)) container.refuse(formatted("has no number in <{}>", tag));
  return *value;
}

/// A space stands for samples too, so one that an editor adds or strips would shift all the rest.
void check_sah_lines(const Container& container, std::string_view text) {
  std::size_t usual = 0;
  std::size_t previous = 0;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    text.remove_prefix(std::min(length + 1, text.size()));
    if (length == 0) continue;
    if (usual == 0) usual = previous;
    if (previous != usual || usual % 4 != 0) {
      container.refuse(formatted(
          "has a line of {} characters among its samples, where 64 are usual; an editor may have "
          "changed the spaces at the ends of lines",
          previous));
    }
    previous = length;
  }
}

/// Four characters make three bytes, lowest bits first.
std::string sah_bytes(const Container& container, std::string_view text, std::uint64_t wanted) {
  std::string bytes;
  unsigned pending = 0;
  int bits = 0;
  for (const unsigned char c : text) {
    if (bytes.size() == wanted) break;
    if (c == '\n' || c == '\r') continue;
    if (c < 32 || c > 95) {
      container.refuse(formatted("has the character {:#04x} among its samples", int{c}));
    }
    pending |= (c - 32U) << bits;
    bits += 6;
    if (bits >= 8) {
      bytes += static_cast<char>(pending & 0xff);
      pending >>= 8;
      bits -= 8;
    }
  }
  return bytes;
}

/// As cs8. The recorder's spectrum is mirrored, so a sample is I - iQ.
std::string sah_samples(std::string_view bytes, std::uint64_t count) {
  std::string samples(2 * count, '\0');
  for (std::uint64_t i = 0; i < count; ++i) {
    const int pair = static_cast<unsigned char>(bytes[(i / 4) ^ 1]) >> (2 * (i % 4));
    samples[2 * i] = static_cast<char>((pair & 2) != 0 ? 1 : -1);
    samples[2 * i + 1] = static_cast<char>((pair & 1) != 0 ? -1 : 1);
  }
  return samples;
}

}  // namespace

void parse_sah(Container& container) {
  const std::string file = container.bytes->peek(0, max_work_unit + 1);
  if (file.size() > max_work_unit) {
    container.refuse(
        formatted("is over {}, too large for a work unit", format_bytes(max_work_unit)));
  }
  const std::size_t data_at = file.find("<data ");
  if (data_at == std::string::npos) {
    container.refuse("has no <data>: it holds results or is cut off, and a work unit is needed");
  }
  const std::string_view header = std::string_view(file).substr(0, data_at);
  const std::string_view data = std::string_view(file).substr(data_at);
  if (data.substr(0, data.find('>')).find("x-setiathome") == std::string_view::npos) {
    container.refuse("has <data> in an encoding other than x-setiathome");
  }
  const auto bits = leading_number<int>(sah_value(header, "bits_per_sample")).value_or(2);
  if (bits != 2) {
    container.refuse(
        formatted("has {} bits per sample (bits_per_sample); only 2 can be read", bits));
  }

  RecordingInfo& info = container.info;
  info.kind = "SETI@home";
  info.encoding = {.complex = true};
  info.negative_share = 1.0 / 16;
  const std::string_view subband = text_after(header, "<subband_desc>");
  info.tunings = {{0, sah_number<double>(container, subband, "base")}};
  info.rate = sah_number<double>(container, subband, "sample_rate");

  // The end is found by its tag, which cannot occur in the samples: they have no small letters.
  // The `length` attribute counts line ends, so a copy through Windows makes it wrong.
  const std::string_view text = text_after(data.substr(0, data.find("</data>")), ">");
  check_sah_lines(container, text);
  const auto count = sah_number<std::uint64_t>(container, header, "nsamples");
  const std::uint64_t wanted = 2 * ceil_div(count, 8);
  const std::string bytes = sah_bytes(container, text, wanted);
  if (bytes.size() < wanted) {
    container.refuse(
        formatted("has a header that contradicts its data: nsamples is {}, but {} "
                  "samples are there",
                  count, 4 * bytes.size()));
  }
  container.bytes = bytes_in_memory(sah_samples(bytes, count));
  container.set_extents({Extent()});
}

}  // namespace gpudyno::spectrum
