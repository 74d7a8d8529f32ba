#include "tune/problem/files.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/whole_numbers.hpp"

namespace gpudyno::tune {
namespace {

/// A file may be flat where the array is not, or the other way round. With as many dimensions,
/// other extents mean that it is transposed.
void require_shape(std::string_view header, const std::vector<std::uint64_t>& shape,
                   const std::string& name) {
  const std::size_t open = std::min(header.size(), header.rfind('('));
  const std::vector<std::string_view> held =
      words_of(header.substr(open, header.rfind(')') - open));
  std::vector<std::string> wanted(shape.size());
  std::ranges::transform(shape, wanted.begin(),
                         [](std::uint64_t one) { return std::to_string(one); });
  if (held.size() < 2 || held.size() != wanted.size() || std::ranges::equal(held, wanted)) return;
  refuse_input(formatted("'{}' has the shape [{}], and the array [{}]; make them agree", name,
                         joined({held.begin(), held.end()}, ", "), joined(wanted, ", ")));
}

/// Takes the header off `bytes`, and returns the type that it declares.
ElementType take_npy_header(std::string_view& bytes, const std::string& name) {
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12) {
    refuse_input(formatted("'{}' is not a .npy file; write it with numpy.save()", name));
  }
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  const std::string_view header = bytes.substr(8 + length_bytes, length);
  bytes.remove_prefix(8 + length_bytes + header.size());

  if (header.find("'fortran_order': True") != std::string_view::npos) {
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
    if (header.find(formatted("'descr': '{}'", numpy)) == std::string_view::npos) continue;
    return element_type(ours);
  }
  refuse_input(formatted("'{}' does not hold plain little-endian numbers: {}", name,
                         excerpt(trimmed(header))));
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
  const ElementType held =
      contents.kind == Contents::Kind::npy_file ? take_npy_header(bytes, name) : operand.type;
  if (held.parts == type.parts) {
    require_shape(std::string_view(whole).substr(0, whole.size() - bytes.size()),
                  operand.shape(bindings), name);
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
    const Exact number = exact_of_bits(held.format, bits);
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
