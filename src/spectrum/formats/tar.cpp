// Lists a tar file, so that a SigMF archive is read in place.
#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::uint64_t tar_block = 512;
constexpr std::size_t max_tar_members = 10000;

std::string up_to_zero(const std::string& text) { return text.substr(0, text.find('\0')); }

/// Octal text, or from 8 GiB on a binary number marked by its top bit.
std::uint64_t tar_size(std::string_view field) {
  if (field[0] == '\x80') return unsigned_from(field.substr(4), true);
  field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
  std::uint64_t size = 0;
  std::from_chars(field.data(), field.data() + field.size(), size, 8);
  return size;
}

}  // namespace

std::vector<TarMember> tar_members(const Container& container) {
  Bytes& bytes = *container.bytes;
  const std::uint64_t end = bytes.size().value_or(0);
  std::vector<TarMember> members;
  // An entry may give the next one a longer name or a larger size than a header holds.
  std::string long_name;
  std::uint64_t long_size = 0;
  for (std::uint64_t at = 0; at + tar_block <= end;) {
    const std::string header = bytes.peek(at, tar_block);
    if (header[0] == '\0') break;
    const Extent extent{at + tar_block,
                        long_size > 0 ? long_size : tar_size(header.substr(124, 12))};
    const std::string name = long_name.empty() ? up_to_zero(header.substr(0, 100)) : long_name;
    if (extent.bytes > end - extent.offset) {
      container.refuse(formatted("is cut off inside '{}'", excerpt(name)));
    }
    long_name.clear();
    long_size = 0;

    const char type = header[156];
    if (type == 'x' || type == 'L') {
      const std::string body = bytes.peek(extent.offset, std::min(extent.bytes, 8 * KiB));
      const std::string_view path = text_after(body, " path=");
      long_name = type == 'L' ? up_to_zero(body) : std::string(path.substr(0, path.find('\n')));
      if (type == 'x')
        long_size = leading_number<std::uint64_t>(text_after(body, " size=")).value_or(0);
    } else if (type == '0' || type == '\0') {
      members.push_back({name, extent});
    }
    if (members.size() > max_tar_members) {
      container.refuse(formatted("holds over {} files", max_tar_members));
    }
    at = extent.offset + tar_block * ceil_div(extent.bytes, tar_block);
  }
  return members;
}

}  // namespace gpudyno::spectrum
