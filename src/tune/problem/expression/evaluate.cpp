#include <algorithm>

#include "core/format.hpp"
#include "tune/problem/expression/syntax.hpp"

namespace gpudyno::tune {
namespace {

class Evaluator {
 public:
  explicit Evaluator(const Bindings& bindings) : bindings_(&bindings) {}

  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  Datum value(const Node& node) {
    using enum Node::Kind;
    charge(1);
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case literal:
        return node.literal;
      case variable:
        return (*bindings_)[node.slot];
      case loop_variable:
        return loop_values_[node.slot];
      case arithmetic:
        return combine(node.arithmetic, value(operands[0]), value(operands[1]));
      case comparison:
        return Datum::truth(chain_holds(node));
      case both:
      case either:
        return first_that_is(node.kind == either, operands);
      case negation:
        return Datum::truth(!value(operands[0]).is_true());
      case choice:
        return value(operands[value(operands[0]).is_true() ? 1 : 2]);
      case list:
        return values(operands);
      case loop:
        return gather(node);
      case subscript:
        return item_at(value(operands[0]), value(operands[1]).integer());
      default:
        return called(node);
    }
  }

 private:
  /// Each item made or looked at is a step, which bounds memory as well as time.
  void charge(std::uint64_t steps) {
    constexpr std::uint64_t most_steps = 1'000'000;
    steps_ += steps;
    if (steps_ > most_steps) refuse_input(formatted("it takes over {} steps", most_steps));
  }

  std::vector<Datum> values(const std::vector<Node>& nodes) {
    std::vector<Datum> all;
    all.reserve(nodes.size());
    for (const Node& node : nodes) all.push_back(value(node));
    return all;
  }

  Datum first_that_is(bool truth, const std::vector<Node>& nodes) {
    Datum last;
    for (const Node& node : nodes) {
      last = value(node);
      if (last.is_true() == truth) break;
    }
    return last;
  }

  void append(std::vector<Datum>& to, const Datum& list) {
    charge(1 + list.items().size());
    require_listable(to.size() + list.items().size());
    to.insert(to.end(), list.items().begin(), list.items().end());
  }

  Datum combine(Arithmetic operation, const Datum& a, const Datum& b) {
    if (!a.is_list() && !b.is_list()) return calculate(operation, a, b);
    std::vector<Datum> items;
    if (operation == Arithmetic::add) {
      append(items, a);
      append(items, b);
    } else if (operation == Arithmetic::multiply) {
      for (auto copies = (a.is_list() ? b : a).integer(); copies > 0; --copies) {
        append(items, a.is_list() ? a : b);
      }
    } else {
      refuse_input("lists can only be joined with + and repeated with *");
    }
    return items;
  }

  bool same(const Datum& a, const Datum& b) {
    charge(1);
    if (a.is_list() && b.is_list()) {
      return std::ranges::equal(a.items(), b.items(),
                                [&](const Datum& x, const Datum& y) { return same(x, y); });
    }
    const bool alike = (a.is_number() && b.is_number()) || (a.is_text() && b.is_text());
    return alike && !is_less(a, b) && !is_less(b, a);
  }

  bool related(const Datum& a, Relation relation, const Datum& b) {
    using enum Relation;
    if (relation == less || relation == at_least) return is_less(a, b) == (relation == less);
    if (relation == greater || relation == at_most) return is_less(b, a) == (relation == greater);
    if (relation == equal || relation == unequal) return same(a, b) == (relation == equal);
    return std::ranges::any_of(b.items(), [&](const Datum& item) { return same(a, item); }) ==
           (relation == in);
  }

  bool chain_holds(const Node& node) {
    Datum left = value(node.operands[0]);
    for (std::size_t i = 0; i < node.relations.size(); ++i) {
      Datum right = value(node.operands[i + 1]);
      if (!related(left, node.relations[i], right)) return false;
      left = std::move(right);
    }
    return true;
  }

  Datum gather(const Node& node) {
    const Datum source = value(node.operands[0]);
    std::vector<Datum> items;
    for (const Datum& item : source.items()) {
      loop_values_.push_back(item);
      append(items, value(node.operands[1]));
      loop_values_.pop_back();
    }
    return items;
  }

  static Datum item_at(const Datum& list, std::int64_t index) {
    const std::int64_t length = std::ssize(list.items());
    if (index >= length || index < -length) {
      refuse_input(formatted("a list of {} has no item {}", length, index));
    }
    return list.items()[index < 0 ? index + length : index];
  }

  Datum called(const Node& node) {
    const std::vector<Datum> arguments = values(node.operands);
    if (arguments[0].is_list()) charge(arguments[0].items().size());
    Datum result = node.function->call(arguments);
    if (result.is_list()) charge(result.items().size());
    return result;
  }

  const Bindings* bindings_;
  std::vector<Datum> loop_values_;
  std::uint64_t steps_ = 0;
};

}  // namespace

Datum evaluate_syntax(const Syntax& syntax, const Bindings& bindings, std::uint64_t* steps) {
  Evaluator evaluator(bindings);
  Datum result = evaluator.value(syntax.root);
  if (steps != nullptr) *steps += evaluator.steps();
  return result;
}

}  // namespace gpudyno::tune
