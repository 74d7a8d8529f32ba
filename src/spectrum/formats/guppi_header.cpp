#include "spectrum/formats/guppi_header.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t card_bytes = 80;
constexpr std::size_t most_cards = 4096;
constexpr std::uint64_t most_coarse_channels = 65536;
constexpr std::uint64_t most_antennas = 1024;
constexpr std::uint64_t largest_guppi_block = 64 * GiB;

bool is_card(std::string_view card) {
  return card.size() == card_bytes && card[0] > ' ' && card[8] == '=' &&
         std::ranges::all_of(card.substr(0, 10), [](char c) { return c >= ' ' && c <= '~'; });
}

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks(" \0", 2);
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// Without its quotes or its comment.
std::string card_value(std::string_view card) {
  const std::string_view value = without_blanks(card.substr(9));
  if (!value.starts_with('\''))
    return std::string(without_blanks(value.substr(0, value.find('/'))));
  std::string text;
  for (std::size_t i = 1; i < value.size(); ++i) {
    if (value[i] == '\'' && value.substr(++i, 1) != "'") break;
    text += value[i];
  }
  return std::string(without_blanks(text));
}

/// "-12:34:56.7"
std::optional<double> from_sexagesimal(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  for (const double unit : {1.0, 60.0, 3600.0}) {
    const std::optional<double> part = leading_number<double>(text);
    if (!part || !(*part <= 360)) return std::nullopt;
    value += *part / unit;
    text = text_after(text, ":");
  }
  return sign * value;
}

std::int32_t sigproc_telescope(const std::string& name) {
  static const std::map<std::string, std::int32_t> numbers{
      {"arecibo", 1}, {"ooty", 2}, {"nancay", 3},     {"parkes", 4}, {"jodrell", 5},
      {"gbt", 6},     {"gmrt", 7}, {"effelsberg", 8}, {"ata", 9},    {"srt", 10},
      {"lofar", 11},  {"vla", 12}, {"meerkat", 64}};
  const auto found = numbers.find(lower_case(name));
  return found == numbers.end() ? 0 : found->second;
}

}  // namespace

bool starts_with_cards(std::string_view head) {
  return head.size() >= 2 * card_bytes && is_card(head.substr(0, card_bytes)) &&
         is_card(head.substr(card_bytes, card_bytes));
}

GuppiHeader::GuppiHeader(Bytes& bytes, const std::string& name, std::uint64_t offset)
    : subject_(offset == 0 ? formatted("'{}' ", name)
                           : formatted("'{}', at byte {}, ", name, offset)) {
  constexpr std::size_t cards_at_once = 128;
  std::string batch;
  for (std::size_t number = 0; number < most_cards; ++number) {
    if (number % cards_at_once == 0)
      batch = bytes.peek(offset + number * card_bytes, cards_at_once * card_bytes);
    const std::string_view card =
        std::string_view(batch).substr(number % cards_at_once * card_bytes, card_bytes);
    if (card.size() < card_bytes) return;
    if (without_blanks(card.substr(0, 9)) == "END") {
      size_ = (number + 1) * card_bytes;
      return;
    }
    if (is_card(card)) {
      cards_[std::string(without_blanks(card.substr(0, 8)))] = card_value(card);
    } else if (number == 0) {
      refuse("has no header where one is due, so BLOCSIZE or DIRECTIO contradicts the data");
    }
  }
  refuse(formatted("has a header with no END among its first {} cards", most_cards));
}

void GuppiHeader::refuse(const std::string& predicate) const {
  throw Error(Error::Kind::input, subject_ + predicate);
}

std::uint64_t GuppiHeader::size() const { return direct_io() ? 512 * ceil_div(size_, 512) : size_; }

std::string GuppiHeader::text(const std::string& key) const {
  const auto card = cards_.find(key);
  return card == cards_.end() ? "" : card->second;
}

std::optional<double> GuppiHeader::number(const std::string& key) const {
  std::string written = text(key);
  if (written.empty()) return std::nullopt;
  if (written.starts_with('+')) written.erase(0, 1);
  std::ranges::replace(written, 'D', 'E');  // Fortran's exponent, which FITS allows.
  double value = 0;
  const char* const end = written.data() + written.size();
  const auto [rest, error] = std::from_chars(written.data(), end, value);
  if (error != std::errc() || rest != end || !(std::abs(value) < 1e19))
    refuse(formatted("has {} = {}, which is no usable number", key, excerpt(text(key))));
  return value;
}

std::optional<std::uint64_t> GuppiHeader::count(const std::string& key) const {
  const std::optional<double> value = number(key);
  if (!value) return std::nullopt;
  if (*value < 0 || *value != std::floor(*value))
    refuse(formatted("has {} = {}, which is no count", key, text(key)));
  // Packets since 1970 are more than a double counts exactly.
  return *value > 0x1p53 ? leading_number<std::uint64_t>(text(key))
                         : static_cast<std::uint64_t>(*value);
}

std::uint64_t GuppiHeader::count_within(const std::string& key, std::uint64_t most,
                                        std::optional<std::uint64_t> usual) const {
  const std::optional<std::uint64_t> value = count(key) ? count(key) : usual;
  if (!value) refuse(formatted("has a header without {}", key));
  if (*value == 0 || *value > most)
    refuse(formatted("has {} = {}, and it must be from 1 to {}", key, *value, most));
  return *value;
}

double GuppiHeader::channel_hz(std::uint64_t channels) const {
  const std::optional<double> band = number("OBSBW");
  const std::optional<double> single = number("CHAN_BW");
  const std::optional<double> period = number("TBIN");
  if (!band && !single) refuse("has a header with neither OBSBW nor CHAN_BW");
  const double hz = 1e6 * (band ? *band / static_cast<double>(channels) : *single);
  if (!(std::abs(hz) >= 1e-6)) refuse("has channels of no width, by its OBSBW or CHAN_BW");
  const auto near = [](double ratio) { return std::abs(ratio - 1) < 0.01; };
  if (period && !near(std::abs(hz) * *period)) {
    refuse(
        formatted("contradicts itself: its {} channels are {:.9g} Hz wide by {}, and {:.9g} Hz "
                  "by TBIN",
                  channels, std::abs(hz), band ? "OBSBW" : "CHAN_BW", 1 / *period));
  }
  // Files that were cut down often keep their old CHAN_BW, which the other two then outvote.
  if (single && (*single * hz < 0 || (!period && !near(1e6 * *single / hz)))) {
    refuse(
        formatted("contradicts itself: CHAN_BW is {:.9g} MHz, and OBSBW over its {} channels "
                  "{:.9g} MHz",
                  *single, channels, hz / 1e6));
  }
  return hz;
}

GuppiLayout GuppiHeader::layout() const {
  if (text("SIMPLE") == "T" && !count("BLOCSIZE")) refuse("is a FITS file, and not GUPPI RAW");
  GuppiLayout made{.block_bytes = count_within("BLOCSIZE", largest_guppi_block),
                   .channels = count_within("OBSNCHAN", most_coarse_channels * most_antennas),
                   .antennas = count_within("NANTS", most_antennas, 1),
                   .polarisations = count_within("NPOL", 4),
                   .bits = count_within("NBITS", 16, 8),
                   .overlap = count("OVERLAP").value_or(0),
                   .time_first = text("PKTFMT") == "SIMPLE"};
  if (made.polarisations == 3) refuse("has NPOL = 3, and it must be 1, 2 or 4");
  made.polarisations = std::min<std::uint64_t>(made.polarisations, 2);
  if (std::ranges::count(std::array{2U, 4U, 8U, 16U}, made.bits) == 0)
    refuse(formatted("has NBITS = {}, and it must be 2, 4, 8 or 16", made.bits));
  if (made.channels % made.antennas != 0) {
    refuse(formatted("contradicts itself: OBSNCHAN = {} is no multiple of NANTS = {}",
                     made.channels, made.antennas));
  }
  if (8 * made.block_bytes % (made.frame_bits() * made.channels) != 0) {
    refuse(formatted(
        "contradicts itself: BLOCSIZE = {} holds no whole number of times for "
        "OBSNCHAN = {}, {} and NBITS = {}",
        made.block_bytes, made.channels, count_of(made.polarisations, "polarisation"), made.bits));
  }
  made.channels /= made.antennas;
  if (made.channels > most_coarse_channels)
    refuse(formatted("has an OBSNCHAN of over {} for each antenna", most_coarse_channels));
  if (made.overlap >= made.times()) {
    refuse(formatted("contradicts itself: OVERLAP = {}, in blocks of {} times", made.overlap,
                     made.times()));
  }
  made.center_hz = 1e6 * number("OBSFREQ").value_or(0);
  made.channel_hz = channel_hz(made.channels);
  return made;
}

Observation GuppiHeader::observation() const {
  // Recorders leave words in these when they do not know.
  const auto angle = [&](const char* key) {
    const double degrees = leading_number<double>(text(key)).value_or(0);
    return std::abs(degrees) <= 720 ? degrees : 0;
  };
  Observation made{.source = text("SRC_NAME"),
                   .ra_hours = from_sexagesimal(text("RA_STR")).value_or(angle("RA") / 15),
                   .dec_degrees = from_sexagesimal(text("DEC_STR")).value_or(angle("DEC")),
                   .azimuth = angle("AZ"),
                   .zenith_angle = angle("ZA"),
                   .telescope_id = sigproc_telescope(text("TELESCOP"))};
  if (const std::optional<double> day = number("STT_IMJD")) {
    made.start_mjd =
        *day + (number("STT_SMJD").value_or(0) + number("STT_OFFS").value_or(0)) / seconds_per_day;
  }
  return made;
}

}  // namespace gpudyno::spectrum
