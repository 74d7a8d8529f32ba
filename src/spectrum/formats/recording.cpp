#include "spectrum/formats/recording.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"
#include "spectrum/formats/guppi.hpp"
#include "spectrum/formats/payload.hpp"

namespace gpudyno::spectrum {

Recording::Recording(const RecordingChoice& source, const Warn& warn)
    : container_(std::make_unique<Container>()) {
  Container& container = *container_;
  container.name = source.name;
  container.warn = warn;
  open_container(container, source.format);
  if (source.coarse_width) container.refuse("is no filterbank, so --coarse-width does not apply");
  if (container.guppi) {
    if (parse_encoding(source.format))
      container.refuse(formatted("has a GUPPI RAW header, against --format {}", source.format));
    guppi_ = std::make_unique<GuppiStem>(container, source);
    info_ = container.info;
    format_ = guppi_->format();
    return;
  }
  if (source.polarisation || source.antenna)
    container.refuse("is not GUPPI RAW, so --polarisation and --antenna do not apply");
  payload_ = std::make_unique<Payload>(container);

  info_ = container.info;
  if (!info_.encoding.supported()) {
    container.refuse(formatted("holds samples of the unknown type {}", info_.encoding.name()));
  }
  if (source.center) info_.tunings = {{0, *source.center}};
  if (source.rate) info_.rate = source.rate;
  const bool plausible = !info_.rate || (*info_.rate >= 1e-12 && *info_.rate <= 1e15);
  if (!plausible) {
    container.refuse(formatted("cannot have a sample rate of {} Hz; give --rate", *info_.rate));
  }
  choose_channel(source);
  const std::optional<Encoding> given = parse_encoding(source.format);
  if (given && given->name() != info_.encoding.name()) {
    container.refuse(formatted("has a {} header that says {}, against --format {}", info_.kind,
                               info_.encoding.name(), source.format));
  }
  if (container.planar && !container.bytes->seekable()) {
    container.refuse("stores one channel after another, which a pipe cannot carry");
  }

  const std::optional<Format> native = info_.encoding.native();
  stored_as_loaded_ = native && info_.channels == 1 && !container.planar;
  const Format floats = info_.encoding.complex ? Format::cf32 : Format::rf32;
  format_ = stored_as_loaded_ ? native.value_or(floats) : floats;
  if (container.bytes->seekable()) {
    info_.samples = payload_->size().value_or(0) / frame_bytes();
    check_last_sample();
  }
}

Recording::~Recording() = default;

void Recording::choose_channel(const RecordingChoice& source) {
  if (container_->may_be_iq && info_.channels == 2 && !info_.encoding.complex && !source.channel) {
    info_.encoding.complex = true;
    info_.channels = 1;
  }
  info_.channel = source.channel.value_or(0);
  if (info_.channel >= info_.channels) {
    container_->refuse(
        formatted("has no channel {}: it has {}, counted from 0", info_.channel, info_.channels));
  }
}

std::size_t Recording::frame_bytes() const {
  return info_.channels * info_.encoding.parts() * info_.encoding.part_bytes;
}

void Recording::check_last_sample() {
  const std::optional<std::uint64_t> size = payload_->size();
  if (!size || end_checked_) return;
  end_checked_ = true;
  if (*size % frame_bytes() == 0) return;
  container_->remark(
      formatted("ends inside sample {}, which has {} of its {} bytes and is left out",
                *size / frame_bytes(), *size % frame_bytes(), frame_bytes()));
}

std::size_t Recording::read(std::uint64_t first, std::size_t count, void* into,
                            std::size_t channel) {
  const std::size_t frame = frame_bytes();
  const std::uint64_t end = info_.samples.value_or(Extent::to_the_end / frame);
  if (first >= end) return 0;
  count = std::min(count, end - first);
  if (guppi_) {
    guppi_->read(info_.channel + channel, first, count, static_cast<char*>(into));
    return count;
  }
  const std::size_t got =
      stored_as_loaded_
          ? payload_->read(first * frame, {static_cast<char*>(into), count * frame}) / frame
          : read_converted(first, count, static_cast<float*>(into));
  if (!seekable()) check_last_sample();
  return got;
}

std::size_t Recording::read_converted(std::uint64_t first, std::size_t count, float* into) {
  const Encoding& encoding = info_.encoding;
  const std::size_t parts = encoding.parts();
  // The bytes from one sample to the next, within the plane that holds them.
  const std::size_t planes = container_->planar ? container_->info.channels : 1;
  const std::size_t stride = frame_bytes() / planes;
  const std::size_t batch = std::min(count, ceil_div(128 * KiB, stride));
  std::vector<char> stored(batch * stride);

  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t wanted = std::min(batch, count - done);
    std::size_t got = 0;
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t in_frame = (info_.channel * parts + part) * encoding.part_bytes;
      if (part == 0 || in_frame % stride == 0) {
        const std::uint64_t plane_start = in_frame / stride * info_.samples.value_or(0);
        const std::uint64_t position = (plane_start + first + done) * stride;
        got = payload_->read(position, {stored.data(), wanted * stride}) / stride;
      }
      decode_parts(encoding, stored.data() + in_frame % stride, stride, into + done * parts + part,
                   parts, got);
    }
    if (got < wanted) return done + got;
  }
  return count;
}

void Recording::abandon() {
  if (!seekable()) container_->bytes->abandon();
}

}  // namespace gpudyno::spectrum
