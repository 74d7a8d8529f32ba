// The header is a Python dictionary, written out.
#include "core/npy.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

constexpr std::uint64_t max_npy_header = MiB;

/// From `key` up to `end`; empty if either is missing.
std::string_view npy_value(std::string_view text, std::string_view key, char end) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find(end) + 1);
}

}  // namespace

NpyHeader read_npy_header(const std::function<std::string(std::uint64_t, std::size_t)>& peek,
                          const std::string& subject) {
  const auto require = [&](bool holds, const std::string& predicate) {
    if (!holds) throw Error(Error::Kind::input, subject + predicate);
  };
  const std::string preamble = peek(0, 12);
  require(preamble.starts_with("\x93NUMPY"), "is not a .npy file; write it with numpy.save()");
  require(preamble.size() == 12, "has a cut-off header");
  const int version = static_cast<unsigned char>(preamble[6]);
  require(version >= 1 && version <= 3, formatted("is of the unknown .npy version {}", version));
  const std::size_t start = version == 1 ? 10 : 12;
  std::uint64_t length = 0;
  for (std::size_t i = start; i-- > 8;)
    length = length << 8 | static_cast<unsigned char>(preamble[i]);
  require(length <= max_npy_header,
          formatted("has a header of over {}", format_bytes(max_npy_header)));
  std::string text = peek(start, length);
  require(text.size() == length, "has a cut-off header");
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  std::ranges::replace(text, '"', '\'');

  NpyHeader header{.fortran_order = text.find("'fortran_order':True") != std::string::npos,
                   .data_offset = start + length};
  const std::string_view records = npy_value(text, "'descr':[", ']');
  const std::string_view scalar = npy_value(text, "'descr':'", '\'');
  header.type = records.empty() ? std::string(scalar.substr(0, scalar.size() - 1))
                                : "[" + std::string(records);
  std::string_view shape = npy_value(text, "'shape':(", ')');
  require(!shape.empty(), "has no shape in its header");
  while (shape.size() > 1) {
    const auto parsed =
        std::from_chars(shape.data(), shape.data() + shape.size(), header.shape.emplace_back());
    require(parsed.ec == std::errc(), "has a damaged shape in its header");
    shape.remove_prefix(shape.find_first_of(",)") + 1);
  }
  return header;
}

}  // namespace gpudyno
