#include "machine/benchmarks/gemm/size.hpp"

#include <charconv>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::gemm {

std::optional<Shape> Shape::of(const Params& params) {
  const auto side = [&](const char* name) -> std::uint64_t {
    const auto found = params.find(name);
    const auto* value = found == params.end() ? nullptr : std::get_if<std::int64_t>(&found->second);
    return value != nullptr && *value > 0 && *value <= std::int64_t{longest_side} ? *value : 0;
  };
  const Shape shape{side("m"), side("n"), side("k")};
  return shape.flops() > 0 ? std::optional(shape) : std::nullopt;
}

Shape Shape::parse(std::string_view option, std::string_view text) {
  const auto refusal = [&](std::string_view why) {
    return Error(Error::Kind::input, formatted("{} '{}' {}", option, text, why));
  };
  const char* const not_a_size = "is not a size; write a number such as 4096, or MxNxK";
  std::vector<std::uint64_t> sides;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    std::int64_t side = 0;
    const auto [rest, error] = std::from_chars(at, end, side);
    if (error == std::errc::invalid_argument) throw refusal(not_a_size);
    if (*at == '-' || (error == std::errc() && side == 0)) {
      throw refusal("has a side that is zero or negative");
    }
    if (error != std::errc() || side > std::int64_t{longest_side}) {
      throw refusal(formatted("is too large: a side may be at most {}", longest_side));
    }
    sides.push_back(side);
    at = rest;
    if (at == end) break;
    if (*at != 'x' && *at != 'X' && *at != ',') throw refusal(not_a_size);
  }
  if (sides.size() == 1) return square(sides[0]);
  if (sides.size() != 3) throw refusal(not_a_size);
  return {sides[0], sides[1], sides[2]};
}

Params Shape::params() const {
  const auto whole = [](std::uint64_t side) { return static_cast<std::int64_t>(side); };
  return {{"m", whole(m)}, {"n", whole(n)}, {"k", whole(k)}};
}

std::string to_string(const Shape& shape) {
  return shape.is_square() ? formatted("{}", shape.m)
                           : formatted("{}x{}x{}", shape.m, shape.n, shape.k);
}

}  // namespace gpudyno::gemm
