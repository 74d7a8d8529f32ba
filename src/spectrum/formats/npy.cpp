// NumPy's .npy: an array with one axis of time, and maybe one of channels.
#include <algorithm>

#include <utility>

#include "core/format.hpp"
#include "core/npy.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

/// "<c8" or "|u1": byte order, kind, bytes.
std::optional<Encoding> npy_scalar(std::string_view type) {
  const bool big_endian = type.starts_with('>');
  if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
  if (type.empty()) return std::nullopt;
  const auto bytes = leading_number<std::uint8_t>(type.substr(1));
  if (!bytes) return std::nullopt;
  const bool complex = type[0] == 'c';
  return parse_encoding(formatted("{}{}{}{}", complex ? 'c' : 'r', complex ? 'f' : type[0],
                                  *bytes * (complex ? 4 : 8), big_endian ? "_be" : ""));
}

std::string_view up_to(std::string_view text, std::string_view end) {
  return text.substr(0, text.find(end));
}

/// A scalar, or a record of two like numbers, I and Q: [('re','<i2'),('im','<i2')].
Encoding npy_encoding(const Container& container, std::string_view type) {
  std::optional<Encoding> encoding;
  if (type.starts_with('[')) {
    type = up_to(type.substr(1), "]");
    const std::string_view first = up_to(text_after(type, "','"), "')");
    const std::string_view second = text_after(text_after(type, "),("), "','");
    if (second == std::string(first) + "')") encoding = npy_scalar(first);
    if (encoding && std::exchange(encoding->complex, true)) encoding.reset();
  } else {
    encoding = npy_scalar(type);
  }
  if (!encoding) {
    container.refuse(
        formatted("holds the unknown type '{}'; save integers, float32, float64, "
                  "complex64 or complex128",
                  excerpt(type)));
  }
  return *encoding;
}

/// The axes that are longer than 1, the slowest first.
std::vector<std::uint64_t> npy_axes(const Container& container, const NpyHeader& header) {
  std::vector<std::uint64_t> axes;
  std::vector<std::string> sizes;
  for (const std::uint64_t size : header.shape) {
    if (size == 0) container.refuse("is an empty array");
    if (size > 1) axes.push_back(size);
    sizes.push_back(std::to_string(size));
  }
  if (axes.size() > 2 || (axes.size() == 2 && std::min(axes[0], axes[1]) > max_channels)) {
    container.refuse(
        formatted("has the shape ({}); it needs one axis of time, and at most one "
                  "more of up to {} channels",
                  excerpt(joined(sizes, ",")), max_channels));
  }
  if (header.fortran_order) std::ranges::reverse(axes);
  return axes;
}

}  // namespace

void parse_npy(Container& container) {
  const NpyHeader header = read_npy_header(
      [&](std::uint64_t offset, std::size_t count) { return container.bytes->peek(offset, count); },
      container.subject());
  RecordingInfo& info = container.info;
  info.kind = "NumPy";
  info.encoding = npy_encoding(container, header.type);
  const std::vector<std::uint64_t> axes = npy_axes(container, header);
  if (axes.size() == 2) {
    info.channels = std::min(axes[0], axes[1]);
    container.planar = axes[0] < axes[1];
  }
  container.may_be_iq = true;

  Extent data{header.data_offset, info.encoding.parts() * info.encoding.part_bytes};
  for (const std::uint64_t size : axes) {
    if (size > Extent::to_the_end / data.bytes) container.refuse("has an impossibly large shape");
    data.bytes *= size;
  }
  container.next_extent = [&container, data, given = false]() mutable -> std::optional<Extent> {
    if (!std::exchange(given, true)) return data;
    const bool more = !container.bytes->peek(data.offset + data.bytes, 1).empty();
    const std::optional<std::uint64_t> size = container.bytes->size();
    if (more || size != data.offset + data.bytes) {
      container.refuse(
          formatted("has a header that contradicts its data: the shape needs {} "
                    "bytes, but {} are there",
                    data.bytes, size ? std::to_string(*size - data.offset) : "more"));
    }
    return std::nullopt;
  };
}

}  // namespace gpudyno::spectrum
