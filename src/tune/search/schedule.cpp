#include "tune/search/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::size_t random_start = 12;
// These bound the time of one proposal, to about a millisecond.
constexpr std::size_t largest_pool = 8192;
constexpr std::size_t most_remembered = 256;

}  // namespace

std::optional<Configuration> GuidedSearch::propose() {
  if (speeds_.size() >= valid_->size()) return std::nullopt;
  Configuration next = 0;
  if (learned_.size() < random_start) {
    next = any_untaken();
  } else {
    if (!model_ || model_->observed().size() >= rebuild_at_) rebuild_model();
    std::vector<double> known;
    for (const std::size_t position : model_->observed()) {
      const std::optional<double> speed = speeds_.at(model_->pool()[position]);
      if (!speed) break;
      known.push_back(*speed);
    }
    const std::size_t position = model_->most_promising(known);
    model_->observe(position);
    next = model_->pool()[position];
  }
  take(next);
  return next;
}

void GuidedSearch::learn(Configuration configuration, std::optional<double> seconds) {
  // Speed, not time: the model should tell good from best, not bad from worst.
  speeds_[configuration] = seconds ? 1 / std::max(*seconds, 1e-12) : 0;
  learned_.push_back(configuration);
}

Configuration GuidedSearch::any_untaken() {
  while (true) {
    const Configuration drawn = (*valid_)[random_() % valid_->size()];
    if (!speeds_.contains(drawn)) return drawn;
  }
}

/// The valid, untried configurations that differ in one parameter.
void GuidedSearch::add_neighbours(Configuration configuration, std::set<Configuration>& to) {
  constexpr std::size_t most_values = 64;
  for (std::size_t parameter = 0; parameter < space_->parameters().size(); ++parameter) {
    const std::size_t values = space_->parameters()[parameter].choices.size();
    for (std::size_t i = 0; i < std::min(values, most_values); ++i) {
      const Configuration other =
          space_->with(configuration, parameter, values > most_values ? random_() % values : i);
      if (!speeds_.contains(other) && std::ranges::binary_search(*valid_, other)) to.insert(other);
    }
  }
}

/// The model remembers the fastest and a sample of the rest. It chooses among all that is untried
/// or, in a large space, among the leaders' neighbours and a sample, which are soon renewed.
void GuidedSearch::rebuild_model() {
  std::vector<Configuration> pool = learned_;
  std::ranges::stable_sort(pool, std::greater(), [&](Configuration one) { return speeds_[one]; });
  if (pool.size() > most_remembered) {
    std::shuffle(pool.begin() + most_remembered / 2, pool.end(), random_);
    pool.resize(most_remembered);
  }

  std::set<Configuration> untried;
  const bool large = valid_->size() - speeds_.size() > largest_pool;
  if (large) {
    for (std::size_t leader = 0; leader < random_start; ++leader)
      add_neighbours(pool[leader], untried);
    for (std::size_t draw = 0; draw < largest_pool / 2; ++draw) untried.insert(any_untaken());
  } else {
    std::ranges::copy_if(*valid_, std::inserter(untried, untried.end()),
                         [&](Configuration one) { return !speeds_.contains(one); });
  }
  for (const auto& [waiting, speed] : speeds_) {
    if (!speed) pool.push_back(waiting);
  }
  const std::size_t taken = pool.size();
  rebuild_at_ = taken + (large ? 2 * tries_in_flight : most_remembered);
  pool.insert(pool.end(), untried.begin(), untried.end());
  model_.emplace(*space_, std::move(pool));
  for (std::size_t position = 0; position < taken; ++position) model_->observe(position);
}

SearchBudget parse_budget(std::string_view text, std::uint64_t valid) {
  if (text.empty()) return {};
  if (const std::optional<double> tries = read_quantity(text)) {
    if (*tries > 0 && *tries < 1e18 && *tries == std::floor(*tries)) {
      return {.tries = static_cast<std::uint64_t>(*tries)};
    }
  } else if (const double share = read_share(text).value_or(0); share > 0) {
    return {.tries = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(valid)))};
  } else if (const double seconds = read_seconds(text).value_or(0); seconds > 0 && seconds < 1e18) {
    return {.seconds = seconds};
  }
  refuse_input(formatted(
      "'{}' is not a budget; write a time (60s, 10m), a number of tries (200) or a share (5%)",
      excerpt(text)));
}

SearchBudget tightest_budget(const std::vector<std::string>& texts, std::uint64_t valid) {
  SearchBudget tightest;
  for (const std::string& text : texts) {
    const SearchBudget one = parse_budget(text, valid);
    if (one.seconds) tightest.seconds = std::min(*one.seconds, tightest.seconds.value_or(HUGE_VAL));
    if (one.tries) tightest.tries = std::min(*one.tries, tightest.tries.value_or(UINT64_MAX));
  }
  return tightest;
}

Schedule::Schedule(const SearchSpace& space, const std::vector<Configuration>& valid,
                   SearchBudget budget, std::uint64_t seed)
    : valid_(&valid),
      counted_(budget.tries.has_value()),
      most_tries_(std::min<std::uint64_t>(valid.size(), budget.tries.value_or(UINT64_MAX))) {
  if (budget.seconds || most_tries_ < valid.size()) search_.emplace(space, valid, seed);
}

std::size_t Schedule::lookahead(std::size_t compilers) const {
  if (!search_) return 4 * compilers;
  // A choice that is made early is made with less knowledge, but an idle compiler wastes time.
  return counted_ ? tries_in_flight : 2 * compilers;
}

std::optional<Configuration> Schedule::next() {
  if (taken_.size() >= most_tries_) return std::nullopt;
  std::optional<Configuration> chosen;
  if (search_ && !taken_.empty()) {
    chosen = search_->propose();
  } else {
    while (taken_.contains(valid_->at(position_))) ++position_;
    chosen = valid_->at(position_);
    if (search_) search_->take(*chosen);
  }
  if (chosen) taken_.insert(*chosen);
  return chosen;
}

void Schedule::learn(Configuration configuration, std::optional<double> seconds) {
  taken_.insert(configuration);
  if (search_) search_->learn(configuration, seconds);
}

}  // namespace gpudyno::tune
