#include "tune/referee/referee.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "tune/referee/plan.hpp"

namespace gpudyno::tune {
namespace {

bool has_failed(const Response& response) {
  return response.kind == Response::Kind::wrong || response.kind == Response::Kind::broken;
}

/// Indices that crash the reference once would do so again, and each crash costs a worker.
bool is_hopeless(const Trial& trial, const std::vector<Ruling>& earlier) {
  return trial.draw.pattern == Pattern::whole_top &&
         std::ranges::any_of(earlier, [&](const Ruling& one) {
           return one.trial.draw.pattern == Pattern::whole_range &&
                  one.trial.draw.operand == trial.draw.operand && one.kind != Ruling::Kind::passed;
         });
}

}  // namespace

const Ruling* Referee::refusal(Configuration configuration) const {
  const auto found = rulings_.find(configuration);
  if (found == rulings_.end()) return nullptr;
  const auto refused = std::ranges::find(found->second, Ruling::Kind::refused, &Ruling::kind);
  return refused == found->second.end() ? nullptr : &*refused;
}

const Ruling* Referee::ruling(Configuration configuration, const Trial& trial) const {
  const auto found = rulings_.find(configuration);
  if (found == rulings_.end()) return nullptr;
  const auto held = std::ranges::find(found->second, trial, &Ruling::trial);
  return held == found->second.end() ? nullptr : &*held;
}

std::vector<Ruling> Referee::rulings(Configuration configuration) const {
  std::vector<Ruling> all;
  if (rulings_.contains(configuration)) all = rulings_.at(configuration);
  std::ranges::stable_sort(all, {}, [](const Ruling& one) { return one.trial.kind; });
  return all;
}

void Referee::rule(Configuration configuration, const Trial& trial, const Response& response,
                   const std::function<Response()>& baseline_response) {
  Ruling ruled{trial, Ruling::Kind::passed, response.detail, response.astray};
  if (response.kind == Response::Kind::unfit) ruled.kind = Ruling::Kind::excused;
  if (has_failed(response)) {
    ruled.kind = Ruling::Kind::refused;
    ruled.dissent = response.kind == Response::Kind::wrong && trial.kind < TrialKind::repeats;
    // On the problem's own data and size nothing is outside its domain.
    const bool own_ground =
        trial.draw.pattern == Pattern::declared && trial.draw.redraw != Redraw::spikes;
    const bool counts =
        always_counts(*problem_, trial) && (response.kind == Response::Kind::wrong || own_ground);
    if (!counts && (configuration == runner_->baseline() || has_failed(baseline_response()))) {
      const bool alone = problem_->python && problem_->python->check;
      ruled = {
          trial, Ruling::Kind::excused,
          (alone ? "it need not take such data: " : "the baseline fails too: ") + response.detail,
          true};
    }
  }
  // A worker that was stopped has not shown anything.
  if (interrupted()) return;
  if (ruled.kind == Ruling::Kind::refused && std::ranges::count(fatal_, trial) == 0) {
    fatal_.push_back(trial);
  }
  rulings_[configuration].push_back(std::move(ruled));
}

void Referee::hold(const Trial& trial, std::vector<Configuration> configurations) {
  std::erase_if(configurations, [&](Configuration one) {
    return refusal(one) != nullptr || ruling(one, trial) != nullptr ||
           is_hopeless(trial, rulings_[one]);
  });
  if (configurations.empty() || interrupted()) return;
  const std::vector<Response> responses = runner_->run(trial, configurations, {});
  std::optional<Response> of_baseline;
  const auto baseline_response = [&] {
    const Configuration baseline = runner_->baseline();
    const auto among = std::ranges::find(configurations, baseline);
    if (among != configurations.end()) return responses.at(among - configurations.begin());
    // A size that the baseline may not take says nothing of the problem's domain.
    if (!problem_->admits(problem_->bindings(baseline, problem_->sizes_with(trial.sizes)))) {
      return Response();
    }
    if (!of_baseline) of_baseline = runner_->run(trial, {baseline}, {}).at(0);
    return *of_baseline;
  };
  for (std::size_t i = 0; i < configurations.size(); ++i) {
    rule(configurations[i], trial, responses.at(i), baseline_response);
  }
}

std::vector<Trial> Referee::sizes_for(Configuration configuration) const {
  if (!problem_->reference.empty()) return size_trials(*problem_, {configuration});
  return size_trials(*problem_, {configuration, runner_->baseline()});
}

/// Conditions may give each its own sizes; those that share one share its data and answers.
void Referee::hold_sizes(const std::vector<Configuration>& finalists) {
  std::vector<std::pair<Trial, std::vector<Configuration>>> groups;
  for (const Configuration one : finalists) {
    const std::vector<Trial> trials = sizes_for(one);
    const Trial none{TrialKind::other_sizes};
    if (trials.empty() && ruling(one, none) == nullptr) {
      rulings_[one].push_back(
          {none, Ruling::Kind::excused, "the problem has no size that is free to change"});
    }
    for (const Trial& trial : trials) {
      auto group = std::ranges::find(groups, trial, &decltype(groups)::value_type::first);
      if (group == groups.end()) group = groups.insert(group, {trial, {}});
      group->second.push_back(one);
    }
  }
  runner_->expect(groups);
  for (const auto& [trial, configurations] : groups) hold(trial, configurations);
}

void Referee::hold_speed(Configuration configuration) {
  const Trial trial{TrialKind::speed};
  if (refusal(configuration) != nullptr) return;
  std::erase_if(rulings_[configuration], [&](const Ruling& one) { return one.trial == trial; });
  Response response = runner_->speed(configuration);
  // Unless bytes are declared, the arrays' sizes stand in, and a right kernel may read only a part.
  if (response.kind == Response::Kind::broken &&
      (has_random_input(*problem_) || has_failed(runner_->speed(runner_->baseline())))) {
    response.kind = Response::Kind::unfit;
  }
  rule(configuration, trial, response, [] { return Response(); });
}

/// The smallest at which it is right, since an inspected kernel is very slow.
Params Referee::inspection_size(Configuration configuration) const {
  const std::vector<Trial> trials = sizes_for(configuration);
  if (trials.empty()) return {};
  const Ruling* small = ruling(configuration, trials.back());
  const auto is_cut = [&](const auto& size) { return std::get<std::int64_t>(size.second) > 1; };
  const bool usable = small != nullptr && small->kind == Ruling::Kind::passed &&
                      std::ranges::all_of(small->trial.sizes, is_cut);
  return usable ? small->trial.sizes : Params();
}

void Referee::rule_inspection(Configuration configuration, Trial trial, Response response) {
  if (refusal(configuration) != nullptr) return;
  // What the baseline does too at another size may be that size's fault. The timed one decides.
  if (has_failed(response) && !trial.sizes.empty() &&
      (configuration == runner_->baseline() ||
       has_failed(runner_->inspect(trial, runner_->baseline()).get()))) {
    rulings_[configuration].push_back(
        {trial, Ruling::Kind::excused, "the baseline fails too: " + response.detail, true});
    trial.sizes.clear();
    response = runner_->inspect(trial, configuration).get();
  }
  rule(configuration, trial, response, [] { return Response(); });
}

std::string Referee::outvote(const std::vector<std::pair<Configuration, Trial>>& dissenters,
                             std::size_t agreeing) {
  const std::size_t all = dissenters.size() + agreeing;
  std::vector<std::pair<Configuration, Trial>> rest = dissenters;
  // A majority is soon met, wherever it stands in the order.
  for (int tries = 0; tries < 8 && 2 * rest.size() > all && !interrupted(); ++tries) {
    const auto [oracle, trial] = rest[rest.size() / 2];
    const Bindings sizes = problem_->sizes_with(trial.sizes);
    std::vector<Configuration> others;
    for (const auto& [one, own_trial] : rest) {
      if (one != oracle && problem_->admits(problem_->bindings(one, sizes))) others.push_back(one);
    }
    const std::vector<Response> responses = runner_->run(trial, others, oracle);
    std::vector<Configuration> faction{oracle};
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (responses.at(i).kind == Response::Kind::right) faction.push_back(others[i]);
    }
    if (2 * faction.size() > all) {
      return formatted(
          "{} of {} configurations, such as {}, agree with each other and differ from "
          "the baseline ({})",
          faction.size(), all, spell_configuration(*problem_, oracle),
          describe_trial(*problem_, trial));
    }
    std::erase_if(rest,
                  [&](const auto& one) { return std::ranges::count(faction, one.first) > 0; });
  }
  return "";
}

void Referee::screen(const std::vector<Configuration>& finalists) {
  for (const Configuration one : finalists) hold_speed(one);
  for (const Trial& trial : std::vector(fatal_)) {
    if (trial.kind >= TrialKind::memcheck) continue;
    std::vector<Configuration> admitted = finalists;
    std::erase_if(admitted, [&](Configuration one) {
      return !trial.sizes.empty() && std::ranges::count(sizes_for(one), trial) == 0;
    });
    hold(trial, admitted);
  }
}

void Referee::examine(const std::vector<Configuration>& finalists) {
  const Configuration leader = finalists.at(0);
  for (const Configuration one : finalists) hold_speed(one);
  hold_sizes(finalists);

  std::vector<std::pair<Trial, std::future<Response>>> inspections;
  for (const TrialKind kind : {TrialKind::memcheck, TrialKind::racecheck}) {
    const Trial trial{kind, {}, inspection_size(leader)};
    if (refusal(leader) != nullptr || ruling(leader, trial) != nullptr || interrupted()) continue;
    inspections.emplace_back(trial, runner_->inspect(trial, leader));
  }

  hold({TrialKind::own_scale}, finalists);
  const std::vector<Trial> trials = data_trials(*problem_);
  for (const Trial& trial : trials) hold(trial, finalists);
  for (const TrialKind kind : {TrialKind::other_data, TrialKind::new_data}) {
    if (std::ranges::count(trials, kind, &Trial::kind) > 0) continue;
    for (const Configuration one : finalists) {
      if (ruling(one, {kind}) != nullptr) continue;
      rulings_[one].push_back({{kind}, Ruling::Kind::excused, "the problem fixes every input"});
    }
  }
  hold({TrialKind::repeats}, finalists);
  for (auto& [trial, response] : inspections) rule_inspection(leader, trial, response.get());
}

}  // namespace gpudyno::tune
