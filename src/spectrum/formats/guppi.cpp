#include "spectrum/formats/guppi.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t most_guppi_blocks = std::size_t{1} << 22;
/// Beyond so many missing blocks for each one that is there, PKTIDX is taken to be damaged.
constexpr std::uint64_t most_missing_per_block = 100;

/// "NAME.0003.raw" for "NAME.0002.raw". Empty if the name has no such number.
std::string later_file(const std::string& name, unsigned by) {
  constexpr std::size_t tail = std::string_view(".0000.raw").size();
  if (name.size() < tail || !lower_case(name).ends_with(".raw")) return "";
  const std::size_t at = name.size() - tail + 1;
  const std::string digits = name.substr(at, 4);
  if (name[at - 1] != '.' || digits.find_first_not_of("0123456789") != std::string::npos) return "";
  return std::string(name).replace(at, 4, formatted("{:04}", std::stoul(digits) + by));
}

/// Copies the I and Q that start at bit `at`, as the next wider type if they are under a byte.
void put_sample(const char* stored, std::uint64_t at, std::uint64_t bits, char* to) {
  const char* const from = stored + at / 8;
  const auto byte = static_cast<unsigned char>(*from);
  if (bits == 2) {
    constexpr std::array levels{3.335875F, 1.0F, -1.0F, -3.335875F};
    const unsigned pair = byte >> (4 - at % 8);
    const std::array parts{levels[pair >> 2 & 3], levels[pair & 3]};
    std::memcpy(to, parts.data(), sizeof parts);
  } else if (bits == 4) {
    to[0] = static_cast<char>((byte >> 4 ^ 8) - 8);
    to[1] = static_cast<char>((byte % 16 ^ 8) - 8);
  } else {
    std::memcpy(to, from, 2);
    if (bits == 16) std::memcpy(to + 2, from + 2, 2);
  }
}

}  // namespace

GuppiStem::GuppiStem(Container& container, const RecordingChoice& choice) {
  if (!container.bytes->seekable()) container.refuse("is GUPPI RAW, which a pipe cannot carry");
  const GuppiHeader first(*container.bytes, container.name, 0);
  if (!first.whole()) container.refuse("ends inside its first GUPPI RAW header");
  layout_ = first.layout();
  add_files(container);
  if (blocks_.empty()) {
    const std::uint64_t size = files_[0]->size().value_or(0);
    container.refuse(formatted("holds no whole block: BLOCSIZE is {}, and {} bytes follow",
                               layout_.block_bytes, size - std::min(size, first.size())));
  }
  const std::uint64_t packets = packets_per_block(first);
  number_blocks(container, packets);

  Observation& observation = container.info.observation = first.observation();
  observation.raw_file = std::filesystem::path(container.name).filename();
  const std::uint64_t packet = blocks_[0].packet.value_or(0);
  if (observation.start_mjd && packets > 0) {
    const std::uint64_t before = packet - std::min(packet, first.count("PKTSTART").value_or(0));
    *observation.start_mjd += static_cast<double>(before) / static_cast<double>(packets) *
                              static_cast<double>(step()) / std::abs(layout_.channel_hz) /
                              seconds_per_day;
  }
  describe(container, choice);
}

void GuppiStem::add_files(Container& container) {
  files_.push_back(std::move(container.bytes));
  add_blocks(container.name, container);
  std::error_code ignored;
  for (unsigned later = 1;; ++later) {
    const std::string name = later_file(container.name, later);
    if (!std::filesystem::exists(name, ignored)) {
      const std::string beyond = later_file(container.name, later + 1);
      if (std::filesystem::exists(beyond, ignored))
        container.warn(formatted("'{}' is missing, so '{}' is not read", name, beyond));
      return;
    }
    container.info.files.push_back(name);
    files_.push_back(open_bytes(name));
    add_blocks(name, container);
  }
}

void GuppiStem::add_blocks(const std::string& name, const Container& container) {
  Bytes& file = *files_.back();
  const std::uint64_t size = file.size().value_or(0);
  for (std::uint64_t offset = 0; offset < size;) {
    const GuppiHeader header(file, name, offset);
    if (header.whole() && header.layout() != layout_) {
      header.refuse(
          "has a block whose BLOCSIZE, OBSNCHAN, NANTS, NPOL, NBITS, OVERLAP, PKTFMT, OBSFREQ or "
          "OBSBW differs from the first block's");
    }
    if (!header.whole() || size - offset < header.size() + layout_.block_bytes) {
      if (!blocks_.empty())
        container.warn(formatted("'{}' ends inside a block, which is left out", name));
      return;
    }
    if (blocks_.size() == most_guppi_blocks)
      container.refuse(formatted("has over {} blocks", most_guppi_blocks));
    blocks_.push_back({&file, offset + header.size(), header.count("PKTIDX")});
    offset += header.size() + layout_.block_bytes;
    // Some writers pad the data as well as the header.
    const std::string padding = file.peek(offset, header.direct_io() ? -offset % 512 : 0);
    if (padding.find_first_not_of(std::string_view(" \0", 2)) == std::string::npos)
      offset += padding.size();
  }
}

/// 0 if the headers do not tell.
std::uint64_t GuppiStem::packets_per_block(const GuppiHeader& header) const {
  std::uint64_t least = 0;
  std::uint64_t common = 0;
  for (std::size_t i = 1; i < blocks_.size(); ++i) {
    if (blocks_[i].packet <= blocks_[i - 1].packet || !blocks_[i - 1].packet) continue;
    const std::uint64_t rise = *blocks_[i].packet - *blocks_[i - 1].packet;
    least = least == 0 ? rise : std::min(least, rise);
    common = std::gcd(common, rise);
  }
  const std::uint64_t packet_bytes = header.count("PKTSIZE").value_or(0);
  const std::uint64_t fresh_bytes =
      step() * layout_.frame_bits() * layout_.channels * layout_.antennas / 8;
  const std::uint64_t stated =
      header.count("PIPERBLK").value_or(packet_bytes == 0 ? 0 : fresh_bytes / packet_bytes);
  // Every rise that was seen may span a missing block. Yet many writers count samples, or leave a
  // PKTSIZE that means nothing, so the stated step only serves where it is that small a part.
  const bool plausible = stated > 0 && common % stated == 0 && least / stated <= 3 &&
                         least != step() && (blocks_.size() <= 3 || common != least);
  return plausible ? stated : least;
}

void GuppiStem::number_blocks(const Container& container, std::uint64_t packets) {
  const bool counted = std::ranges::any_of(
      blocks_, [&](const StoredBlock& block) { return block.packet != blocks_[0].packet; });
  const std::uint64_t most = most_missing_per_block * blocks_.size();
  for (std::size_t i = 1; i < blocks_.size(); ++i) {
    const std::uint64_t before = blocks_[i - 1].packet.value_or(0);
    const std::uint64_t now = blocks_[i].packet.value_or(0);
    if (counted && (now <= before || packets == 0 || (now - before) % packets != 0)) {
      container.refuse(
          formatted("has a PKTIDX that goes from {} to {} at block {}, where it must "
                    "rise by a whole number of blocks",
                    before, now, i));
    }
    const std::uint64_t rise = counted ? (now - before) / packets : 1;
    if (rise > most - blocks_[i - 1].number) {
      container.refuse(
          formatted("has a PKTIDX that leaps from {} to {} at block {}, as if over {} "
                    "blocks were missing for each that is there",
                    before, now, i, most_missing_per_block));
    }
    blocks_[i].number = blocks_[i - 1].number + rise;
  }
  const std::uint64_t all = blocks_.back().number + 1;
  if (all == blocks_.size()) return;
  container.remark(formatted("lacks {} of its {} blocks, whose samples are taken as zero",
                             all - blocks_.size(), all));
}

void GuppiStem::describe(Container& container, const RecordingChoice& choice) {
  const auto pick = [&](std::optional<std::uint64_t> one, std::uint64_t count, const char* noun) {
    if (one >= count)
      container.refuse(formatted("has no {} {}: it has {}, counted from 0", noun, *one, count));
    return one ? Picked{*one, 1} : Picked{0, count};
  };
  antennas_ = pick(choice.antenna, layout_.antennas, "antenna");
  polarisations_ = pick(choice.polarisation, layout_.polarisations, "polarisation");
  const Picked channels = pick(choice.channel, layout_.channels, "channel");

  RecordingInfo& info = container.info;
  info.kind = "GUPPI RAW";
  info.encoding = {.complex = true, .part_bytes = ceil_div(layout_.bits, 8)};
  info.channels = layout_.channels;
  info.channel = channels.first;
  info.rate = choice.rate.value_or(std::abs(layout_.channel_hz));
  info.samples = (blocks_.back().number + 1) * step() + layout_.overlap;
  info.coarse = {.channels = channels.count,
                 .step_hz = std::copysign(*info.rate, layout_.channel_hz),
                 .antennas = antennas_.count,
                 .polarisations = polarisations_.count,
                 .bits = layout_.bits};
  const double from_middle =
      static_cast<double>(channels.first) - static_cast<double>(layout_.channels - 1) / 2;
  info.tunings = {
      {0, choice.center.value_or(layout_.center_hz) + from_middle * info.coarse->step_hz}};
}

Format GuppiStem::format() const {
  if (layout_.bits == 2) return Format::cf32;
  return layout_.bits == 16 ? Format::cs16 : Format::cs8;
}

void GuppiStem::read(std::uint64_t channel, std::uint64_t first, std::size_t count,
                     char* into) const {
  const std::size_t frame = antennas_.count * polarisations_.count * sample_bytes(format());
  for (std::uint64_t at = first, some = 0; at < first + count; at += some, into += some * frame) {
    const auto next = std::ranges::upper_bound(blocks_, at / step(), {}, &StoredBlock::number);
    const StoredBlock& block = *(next - 1);
    const std::uint64_t time = at - block.number * step();
    const std::uint64_t end =
        std::min(first + count, next == blocks_.end() ? first + count : next->number * step());
    if (time < layout_.times()) {
      some = std::min(end - at, layout_.times() - time);
      read_block(block, channel, time, some, into);
    } else {
      some = end - at;
      std::memset(into, 0, some * frame);
    }
  }
}

void GuppiStem::read_block(const StoredBlock& block, std::uint64_t channel, std::uint64_t time,
                           std::size_t count, char* into) const {
  // All three are in bits.
  const std::uint64_t frame = layout_.frame_bits();
  const std::uint64_t time_pitch =
      layout_.time_first ? frame * layout_.channels * layout_.antennas : frame;
  const std::uint64_t channel_pitch = layout_.time_first ? frame : frame * layout_.times();
  const auto start_of = [&](std::uint64_t antenna, std::uint64_t later) {
    return ((antennas_.first + antenna) * layout_.channels + channel) * channel_pitch +
           (time + later) * time_pitch;
  };
  if (layout_.bits >= 8 && time_pitch == frame && antennas_.count == 1 &&
      polarisations_.count == layout_.polarisations) {
    block.file->read(block.offset + start_of(0, 0) / 8, {into, count * frame / 8});
    return;
  }

  const std::size_t bytes = sample_bytes(format());
  const std::size_t inputs = antennas_.count * polarisations_.count;
  const std::size_t batch = ceil_div(MiB, time_pitch);
  std::vector<char> stored;
  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t times = std::min(batch, count - done);
    for (std::size_t antenna = 0; antenna < antennas_.count; ++antenna) {
      const std::uint64_t start = start_of(antenna, done);
      stored.resize(ceil_div(start % 8 + (times - 1) * time_pitch + frame, 8));
      block.file->read(block.offset + start / 8, stored);
      for (std::size_t side = 0; side < polarisations_.count; ++side) {
        const std::uint64_t at = start % 8 + (polarisations_.first + side) * 2 * layout_.bits;
        char* const to = into + (done * inputs + antenna * polarisations_.count + side) * bytes;
        for (std::size_t i = 0; i < times; ++i)
          put_sample(stored.data(), at + i * time_pitch, layout_.bits, to + i * inputs * bytes);
      }
    }
  }
}

}  // namespace gpudyno::spectrum
