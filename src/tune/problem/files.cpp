#include "tune/problem/files.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

#include "core/npy.hpp"
#include "tune/problem/whole_numbers.hpp"

namespace gpudyno::tune {
namespace {

/// A file may be flat where the array is not, or the other way round. With as many dimensions,
/// other extents mean that it is transposed.
void require_shape(const std::vector<std::uint64_t>& held, const std::vector<std::uint64_t>& wanted,
                   const std::string& name) {
  if (held.size() < 2 || held.size() != wanted.size() || held == wanted) return;
  const auto spelt = [](const std::vector<std::uint64_t>& shape) {
    std::vector<std::string> sizes(shape.size());
    std::ranges::transform(shape, sizes.begin(),
                           [](std::uint64_t one) { return std::to_string(one); });
    return joined(sizes, ", ");
  };
  refuse_input(formatted("'{}' has the shape [{}], and the array [{}]; make them agree", name,
                         spelt(held), spelt(wanted)));
}

ElementType npy_type(const NpyHeader& header, const std::string& name) {
  if (header.fortran_order) {
    refuse_input(formatted("'{}' is in Fortran order; save numpy.ascontiguousarray() of it", name));
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> spellings{
      {{"<f2", "f16"},
       {"<f4", "f32"},
       {"<f8", "f64"},
       {"<c8", "c32"},
       {"<c16", "c64"},
       {"|i1", "i8"},
       {"<i2", "i16"},
       {"<i4", "i32"},
       {"<i8", "i64"},
       {"|u1", "u8"},
       {"<u2", "u16"},
       {"<u4", "u32"},
       {"<u8", "u64"},
       {"|b1", "u8"}}};
  for (const auto& [numpy, ours] : spellings) {
    if (header.type == numpy) return element_type(ours);
  }
  refuse_input(formatted("'{}' does not hold plain little-endian numbers: {}", name,
                         header.type.substr(0, 60)));
}

}  // namespace

std::string ending_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

bool is_kernel_source(const std::filesystem::path& path) {
  const std::string ending = ending_of(path);
  return ending == ".cu" || ending == ".cuh" || ending == ".cl";
}

std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> chunk = {};
  while (file.good() && bytes.size() <= most_bytes) {
    bytes.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  }
  if (bytes.size() > most_bytes) {
    refuse_input(formatted("'{}' is larger than {}", path.string(), format_bytes(most_bytes)));
  }
  if (!file.eof())
    refuse_input(formatted("cannot read '{}': {}", path.string(), system_message(errno)));
  return bytes;
}

std::string read_array(const Contents& contents, const Operand& operand, const ElementType& type,
                       const Bindings& bindings) {
  const std::uint64_t elements = operand.elements(bindings);
  const std::string name = contents.file.string();
  const std::string whole = read_file(contents.file, 16 * elements + GiB);
  std::string_view bytes = whole;
  ElementType held = operand.type;
  if (contents.kind == Contents::Kind::npy_file) {
    const NpyHeader header = read_npy_header(
        [&](std::uint64_t offset, std::size_t count) { return whole.substr(offset, count); },
        "'" + name + "' ");
    bytes.remove_prefix(header.data_offset);
    held = npy_type(header, name);
    if (held.parts == type.parts) require_shape(header.shape, operand.shape(bindings), name);
  }
  const std::uint64_t numbers = elements * type.parts;
  if (bytes.size() != numbers * held.part_bytes()) {
    refuse_input(formatted("'{}' holds {} of {}, and the array has {} of {}", name,
                           count_of(bytes.size() / held.bytes(), "element"), held.name, elements,
                           type.name));
  }
  if (held.name == type.name) return std::string(bytes);

  std::string converted(elements * type.bytes(), '\0');
  for (std::uint64_t i = 0; i < numbers; ++i) {
    u64 bits = 0;
    std::memcpy(&bits, &bytes[i * held.part_bytes()], held.part_bytes());
    const ExactNumber number = exact_of_bits(held.format, bits);
    if (!type.is_real() && !can_hold(type, number)) {
      refuse_input(formatted("'{}' holds {}, which {} cannot", name, static_cast<double>(number),
                             type.name));
    }
    bits = type.is_real() ? bits_of_number(type.format, static_cast<double>(number))
                          : bits_of_whole(number);
    std::memcpy(&converted[i * type.part_bytes()], &bits, type.part_bytes());
  }
  return converted;
}

}  // namespace gpudyno::tune
