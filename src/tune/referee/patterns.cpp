#include "tune/referee/patterns.hpp"

#include <algorithm>
#include <cmath>

namespace gpudyno::tune {
namespace {

/// What a pattern needs to know of its array.
struct PatternTarget {
  ElementType type;
  u64 numbers = 0;
  u64 row = 0;
  u64 seed = 0;

  [[nodiscard]] Distribution between(double low, double high) const {
    return {.offset = low, .spread = high - low, .seed = seed};
  }
  [[nodiscard]] Sprinkle at(u64 places, Distribution values) const {
    values.seed = ~seed;
    return {values, std::clamp<u64>(places, 1, numbers)};
  }
  [[nodiscard]] bool is_f16() const { return type.format.fraction_bits == 10; }
};

constexpr u64 spike_count = 3;
constexpr u64 one_outlier_in = 1000;
constexpr double row_octaves = 8;

/// Large enough for three numbers to outweigh all the others in a sum.
Distribution spike_values(const PatternTarget& target, double unit) {
  const double height =
      target.is_f16() ? 100 : unit * (4.0 * static_cast<double>(target.numbers) + 1e3);
  return target.between(height, 2 * height);
}

/// `unit` is the magnitude of the problem's own data.
Filling free_filling(const TuningProblem& problem, const PatternTarget& target, double unit,
                     Pattern pattern) {
  const auto scaled = [&](double factor) {
    if (target.is_f16()) factor = std::clamp(factor, 0x1p-10 / unit, 0x1p14 / unit);
    return target.between(-unit * factor, unit * factor);
  };
  const double offset = far_offset(problem);
  Filling filling{scaled(1)};
  Distribution& numbers = filling.numbers;
  switch (pattern) {
    case Pattern::positive:
      return {target.between(0, unit)};
    case Pattern::negative:
      return {target.between(-unit, 0)};
    case Pattern::eightfold:
      return {scaled(8)};
    case Pattern::hundredfold:
      return {scaled(100)};
    // Cubes of these are still normal numbers in f32.
    case Pattern::huge:
      return {scaled(1e10)};
    case Pattern::tiny:
      return {scaled(1e-10)};
    case Pattern::high_offset:
      return {target.between(offset - 1, offset + 1)};
    case Pattern::low_offset:
      return {target.between(-offset - 1, -offset + 1)};
    case Pattern::row_scales:
      numbers = scaled(has_f16(problem) ? 4 : 16);
      numbers.row = target.row;
      numbers.octaves = row_octaves;
      break;
    case Pattern::rising:
      numbers = target.between(0, unit);
      numbers.row = target.row;
      numbers.rising = true;
      break;
    case Pattern::zeros:
      filling.rare = target.at(target.numbers / 2, {});
      break;
    case Pattern::ties:
      numbers = target.between(-3, 4);
      numbers.whole = true;
      break;
    case Pattern::outliers:
      filling.rare = target.at(target.numbers / one_outlier_in, scaled(target.is_f16() ? 30 : 1e3));
      break;
    case Pattern::spikes:
      filling.rare = target.at(spike_count, spike_values(target, unit));
      break;
    default:
      break;
  }
  return filling;
}

Filling stated_filling(const PatternTarget& target, const Distribution& declared, Pattern pattern) {
  const double low = declared.offset;
  const double high = low + declared.spread;
  const double middle = low < 0 && high > 0 ? 0 : low + declared.spread / 2;
  const double nearest_zero = std::clamp(0.0, std::min(low, high), std::max(low, high));
  const double sliver = target.type.is_real() ? declared.spread / 64
                                              : std::max(1.0, std::floor(declared.spread / 64));
  const Distribution top = target.between(high - sliver, high);
  const Distribution bottom = target.between(low, low + sliver);
  const bool top_is_far = std::abs(high) >= std::abs(low);
  Filling filling{declared};
  Distribution& numbers = filling.numbers;
  const auto shrink = [&](double factor) {
    numbers = target.between(nearest_zero + (low - nearest_zero) * factor,
                             nearest_zero + (high - nearest_zero) * factor);
  };
  switch (pattern) {
    case Pattern::positive:
      return {target.between(middle, high)};
    case Pattern::negative:
      return {target.between(low, middle)};
    case Pattern::high_offset:
      return {top};
    case Pattern::low_offset:
      return {bottom};
    case Pattern::rising:
      numbers = target.between(top_is_far ? middle : low, top_is_far ? high : middle);
      numbers.row = target.row;
      numbers.rising = true;
      break;
    default:
      break;
  }
  // Whole numbers that are shrunk together would all be the same.
  if (!target.type.is_real()) return filling;
  if (pattern == Pattern::tiny && nearest_zero == 0) shrink(target.is_f16() ? 0x1p-10 : 1e-10);
  if (pattern == Pattern::zeros && low <= 0 && high > 0) {
    filling.rare = target.at(target.numbers / 2, {});
  }
  if (pattern == Pattern::ties) {
    const double far = top_is_far ? high - sliver : low;
    filling.rare = target.at(target.numbers / 2, target.between(far, far));
    filling.numbers = top_is_far ? target.between(low, far) : declared;
  }
  if (pattern == Pattern::row_scales) {
    numbers.row = target.row;
    numbers.octaves = row_octaves;
    numbers.centre = nearest_zero;
  }
  if (pattern == Pattern::outliers || pattern == Pattern::spikes) {
    const bool spikes = pattern == Pattern::spikes;
    shrink(spikes && !target.is_f16() ? 1e-6 : 1e-2);
    filling.rare = target.at(spikes ? spike_count : target.numbers / one_outlier_in,
                             top_is_far ? top : bottom);
  }
  return filling;
}

Distribution whole_distribution(const PatternTarget& target, Pattern pattern) {
  const NumberFormat format = target.type.format;
  const double end = std::ldexp(1, format.bits - format.is_signed);
  return target.between(pattern == Pattern::whole_top ? end - end / 16 : -end * format.is_signed,
                        end);
}

std::optional<Sprinkle> redraw_of(const PatternTarget& target, const Distribution& numbers,
                                  Redraw redraw) {
  const double cube_root = std::cbrt(static_cast<double>(target.numbers));
  switch (redraw) {
    case Redraw::one_place:
      return target.at(1, numbers);
    case Redraw::few_places:
      return target.at(static_cast<u64>(cube_root), numbers);
    case Redraw::many_places:
      return target.at(static_cast<u64>(cube_root * cube_root), numbers);
    case Redraw::everywhere:
      return target.at(target.numbers, numbers);
    default:
      return std::nullopt;
  }
}

/// A constant has no spread.
Distribution declared_distribution(const Operand& operand, const PatternTarget& target,
                                   const Bindings& bindings) {
  const Datum value = operand.contents.numbers->evaluate(bindings);
  const double first = value.is_list() ? value.items().at(0).real() : value.real();
  if (operand.contents.kind == Contents::Kind::value) return target.between(first, first);
  const double second = value.items().at(1).real();
  if (operand.contents.kind == Contents::Kind::uniform) return target.between(first, second);
  return {.offset = first, .spread = second, .normal = true, .seed = target.seed};
}

}  // namespace

Domain domain_of(const Operand& operand) {
  const Contents& contents = operand.contents;
  const bool real = operand.type.is_real();
  if (operand.role == Role::scalar) {
    const bool own = real && operand.type.parts == 1 && contents.kind == Contents::Kind::value &&
                     contents.numbers->slots().empty();
    return own ? Domain::own_scalar : Domain::fixed;
  }
  if (!operand.is_buffer()) return Domain::fixed;
  if (contents.kind == Contents::Kind::normal) return Domain::any_real;
  if (contents.kind == Contents::Kind::uniform) {
    if (!contents.by_default) return Domain::stated;
    return real ? Domain::any_real : Domain::any_whole;
  }
  if (contents.kind != Contents::Kind::value || !real || operand.role == Role::out) {
    return Domain::fixed;
  }
  return operand.role == Role::inout ? Domain::start : Domain::any_real;
}

std::optional<Filling> filling_of(const TuningProblem& problem, std::size_t index,
                                  const Bindings& sizes, const Draw& draw) {
  const Operand& operand = problem.operands[index];
  const Domain domain = domain_of(operand);
  if (domain == Domain::fixed || domain == Domain::own_scalar) return std::nullopt;
  const Bindings bindings = problem.data_bindings(sizes);
  const std::vector<u64> shape = operand.shape(bindings);
  PatternTarget target{.type = operand.type,
                       .numbers = operand.elements(bindings) * operand.type.parts,
                       .seed = draw.seed << 32 | index};
  // A flat array is taken for sixteen rows.
  target.row = shape.size() > 1 && shape.back() > 1 ? shape.back() * operand.type.parts
                                                    : (target.numbers + 15) / 16;
  const Distribution declared = declared_distribution(operand, target, bindings);
  const bool chosen = draw.operand.value_or(index) == index;
  const Pattern pattern = chosen || draw.redraw != Redraw::none ? draw.pattern : Pattern::declared;
  double unit = declared.normal ? std::abs(declared.offset) + std::abs(declared.spread)
                                : std::max(std::abs(declared.offset),
                                           std::abs(declared.offset + declared.spread));
  if (unit == 0) unit = 1;

  Filling filling{declared};
  if (domain == Domain::start) {
    if (pattern != Pattern::started) return std::nullopt;
    filling = {target.between(declared.offset + unit, declared.offset + 2 * unit)};
  } else if (pattern == Pattern::small_whole && operand.type.is_real()) {
    filling = {target.between(-1, 2)};
    filling.numbers.whole = true;
  } else if (domain == Domain::stated) {
    filling = stated_filling(target, declared, pattern);
  } else if (domain == Domain::any_whole) {
    if (pattern == Pattern::whole_range || pattern == Pattern::whole_top) {
      filling = {whole_distribution(target, pattern)};
    }
  } else if (pattern != Pattern::declared && pattern < Pattern::whole_range) {
    filling = free_filling(problem, target, unit, pattern);
  } else if (operand.contents.kind == Contents::Kind::value) {
    return std::nullopt;
  }
  if (chosen) filling.redraw = redraw_of(target, filling.numbers, draw.redraw);
  if (chosen && draw.redraw == Redraw::spikes && domain == Domain::any_real) {
    filling.redraw = target.at(spike_count, spike_values(target, unit));
  }
  return filling;
}

std::optional<double> scalar_of(const TuningProblem& problem, std::size_t operand,
                                const Draw& draw) {
  if (draw.pattern != Pattern::scalar || draw.operand != operand) return std::nullopt;
  const double own = problem.operands[operand].contents.numbers->real(problem.bindings(0));
  return own == 0 ? 0.5 : own / 2;
}

NumberFormat coarsest_format(const TuningProblem& problem) {
  NumberFormat coarsest = element_type("f64").format;
  for (const Operand& operand : problem.operands) {
    if (operand.is_buffer() && operand.type.is_real() &&
        operand.type.format.fraction_bits < coarsest.fraction_bits) {
      coarsest = operand.type.format;
    }
  }
  return coarsest;
}

// A power of two, so that a long sum which rounds its terms does not round them all one way. It
// leaves the coarsest type four bits or more for the variation.
double far_offset(const TuningProblem& problem) {
  const int digits = coarsest_format(problem).fraction_bits;
  return std::ldexp(1, digits > 23 ? 26 : std::min(10, digits - 4));
}

bool has_f16(const TuningProblem& problem) {
  return std::ranges::any_of(problem.operands, [](const Operand& operand) {
    return operand.is_buffer() && operand.type.name == "f16";
  });
}

}  // namespace gpudyno::tune
