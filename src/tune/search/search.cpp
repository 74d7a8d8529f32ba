#include "tune/search/search.hpp"

#include <algorithm>

namespace gpudyno::tune {
namespace {

constexpr std::size_t random_start = 12;
// These bound the time of one proposal, to about a millisecond.
constexpr std::size_t largest_pool = 8192;
constexpr std::size_t most_remembered = 256;

}  // namespace

std::optional<Configuration> Search::propose() {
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

void Search::learn(Configuration configuration, std::optional<double> seconds) {
  // Speed, not time: the model should tell good from best, not bad from worst.
  speeds_[configuration] = seconds ? 1 / std::max(*seconds, 1e-12) : 0;
  learned_.push_back(configuration);
}

Configuration Search::any_untaken() {
  while (true) {
    const Configuration drawn = (*valid_)[random_() % valid_->size()];
    if (!speeds_.contains(drawn)) return drawn;
  }
}

/// The valid, untried configurations that differ in one parameter.
void Search::add_neighbours(Configuration configuration, std::set<Configuration>& to) {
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
void Search::rebuild_model() {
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

}  // namespace gpudyno::tune
