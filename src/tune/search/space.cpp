#include "tune/search/space.hpp"

#include <algorithm>
#include <random>

#include "core/format.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::uint64_t most_configurations = 10'000'000;
constexpr double most_listing_steps = 2e8;

[[noreturn]] void refuse_space(const std::string& origin, const std::string& measure) {
  refuse_input(
      formatted("{}: the space is too large to list: {}. Give the parameters fewer values, "
                "or put the conditions that rule out most first",
                origin, measure));
}

/// Chooses one more parameter, then tries the conditions that this completes.
struct ConditionStage {
  std::size_t parameter = 0;
  std::vector<const Expression*> conditions;
};

std::vector<ConditionStage> stages_of(std::size_t constants, std::size_t parameters,
                                      const std::vector<Expression>& conditions) {
  std::vector<ConditionStage> stages;
  const auto choose = [&](std::size_t parameter) {
    if (std::ranges::count(stages, parameter, &ConditionStage::parameter) == 0)
      stages.push_back({parameter});
  };
  for (const Expression& condition : conditions) {
    for (const std::size_t slot : condition.slots()) {
      if (slot >= constants) choose(slot - constants);
    }
    if (stages.empty()) choose(0);
    stages.back().conditions.push_back(&condition);
  }
  for (std::size_t parameter = 0; parameter < parameters; ++parameter) choose(parameter);
  return stages;
}

class Lister {
 public:
  Lister(const SearchSpace& space, const Bindings& constants,
         const std::vector<Expression>& conditions, std::string origin)
      : space_(&space),
        stages_(stages_of(constants.size(), space.parameters().size(), conditions)),
        first_slot_(constants.size()),
        bindings_(constants),
        origin_(std::move(origin)) {
    bindings_.resize(first_slot_ + stages_.size());
  }

  /// Knuth's estimate of a search tree, from random descents. It refuses in milliseconds what
  /// listing would refuse in seconds.
  void forecast() {
    constexpr int most_descents = 4000;
    constexpr std::uint64_t most_probing_steps = 4'000'000;
    std::mt19937 random(1);
    double leaves = 0;
    double steps = 0;
    int descents = 0;
    for (; descents < most_descents && steps_ < most_probing_steps; ++descents) {
      double weight = 1;
      for (const ConditionStage& stage : stages_) {
        const std::size_t choices = choices_of(stage).size();
        const std::uint64_t before = steps_;
        const bool admitted = admits(stage, random() % choices);
        weight *= static_cast<double>(choices);
        steps += weight * static_cast<double>(steps_ - before);
        if (!admitted) weight = 0;
        if (!admitted) break;
      }
      leaves += weight;
    }
    require_small(leaves / descents, steps / descents);
  }

  std::vector<Configuration> list() && {
    descend(0, 0);
    std::ranges::sort(valid_);
    return std::move(valid_);
  }

 private:
  [[nodiscard]] const std::vector<Datum>& choices_of(const ConditionStage& stage) const {
    return space_->parameters()[stage.parameter].choices;
  }

  bool admits(const ConditionStage& stage, std::size_t digit) {
    ++steps_;
    bindings_[first_slot_ + stage.parameter] = choices_of(stage)[digit];
    return std::ranges::all_of(stage.conditions, [&](const Expression* condition) {
      return condition->evaluate(bindings_, &steps_).is_true();
    });
  }

  void descend(std::size_t level, Configuration chosen) {
    if (level == stages_.size()) {
      valid_.push_back(chosen);
      return;
    }
    const ConditionStage& stage = stages_[level];
    for (std::size_t digit = 0; digit < choices_of(stage).size(); ++digit) {
      require_small(static_cast<double>(valid_.size()), static_cast<double>(steps_));
      if (admits(stage, digit)) descend(level + 1, space_->with(chosen, stage.parameter, digit));
    }
  }

  void require_small(double configurations, double steps) const {
    if (configurations > most_configurations) {
      refuse_space(origin_, formatted("over {} of its {} combinations are valid",
                                      most_configurations, space_->combinations()));
    }
    if (steps > most_listing_steps) {
      refuse_space(origin_, formatted("trying the conditions on {} combinations takes too long",
                                      space_->combinations()));
    }
  }

  const SearchSpace* space_;
  std::vector<ConditionStage> stages_;
  std::size_t first_slot_;
  Bindings bindings_;
  std::string origin_;
  std::uint64_t steps_ = 0;
  std::vector<Configuration> valid_;
};

}  // namespace

std::uint64_t SearchSpace::combinations_of(const Scope& names, const std::string& origin) {
  std::uint64_t combinations = 1;
  for (const auto& [name, choices] : names) {
    if (choices.empty()) continue;
    if (__builtin_mul_overflow(combinations, choices.size(), &combinations) ||
        combinations >> 53 != 0) {
      refuse_space(origin, "it has 2**53 combinations or more");
    }
  }
  return combinations;
}

SearchSpace::SearchSpace(Scope parameters, const std::string& origin)
    : parameters_(std::move(parameters)), combinations_(combinations_of(parameters_, origin)) {
  std::uint64_t stride = combinations_;
  for (const Variable& parameter : parameters_)
    strides_.push_back(stride /= parameter.choices.size());
}

std::vector<Configuration> valid_configurations(const SearchSpace& space, const Bindings& constants,
                                                const std::vector<Expression>& conditions,
                                                const std::string& origin) {
  Lister lister(space, constants, conditions, origin);
  lister.forecast();
  return std::move(lister).list();
}

}  // namespace gpudyno::tune
