// How a Harness runs the referee's trials.
#include <algorithm>
#include <chrono>
#include <optional>

#include "core/format.hpp"
#include "device/spread_threads.hpp"
#include "gpudyno/error.hpp"
#include "tune/trial/harness.hpp"

namespace gpudyno::tune {
namespace {

/// An Error that leaves the context sound, and only means that the trial cannot be held.
Response unfit_for(const Error& error) {
  if (dynamic_cast<const Raised*>(&error) != nullptr)
    return {Response::Kind::unfit, error.what(), true};
  if (error.kind() == Error::Kind::failure) throw error;
  return {Response::Kind::unfit, error.what(), error.kind() == Error::Kind::unsupported};
}

}  // namespace

/// On a CPU a stray write may land anywhere, and at another size in the timed size's buffers.
bool Harness::spoils_worker(const Workspace& workspace) const {
  return workspace.damaged() && (!device_->spec().gpu || &workspace != &stocks_[0].workspace);
}

/// On other data even a reference may loop for ever.
void Harness::announce_oracle() {
  announcer_->reference(std::ceil(order_->deadline_seconds + 20 * oracle_seconds_));
}

/// Unfit, with no reason, where the problem's own tolerance is strict enough.
Response Harness::own_scale_need() const {
  const auto weak =
      std::ranges::find_if(usual_, [](const auto& one) { return !one.weakness.empty(); });
  if (weak == usual_.end()) return {Response::Kind::unfit};
  const Tolerance& tolerance = problem_.tolerance;
  if (tolerance.atol || tolerance.scale || problem_.operands[weak - usual_.begin()].threshold) {
    return {Response::Kind::unfit, weak->weakness + ", as the problem's tolerance allows"};
  }
  if (problem_.has_reference()) return {};
  return {Response::Kind::unfit, weak->weakness + "; only a reference can tell their digits"};
}

Harness::Staging Harness::stage(const Trial& trial) {
  Staging staging{trial, &stocks_[0].workspace};
  announcer_->nobody();
  // What goes astray at another size may land in the timed size's buffers.
  stocks_[0].holds.reset();
  const char* const whose = problem_.reference.empty() ? "baseline" : "reference";
  try {
    other_size_.reset();
    if (!trial.sizes.empty()) {
      staging.workspace = &other_size_.emplace(problem_, problem_.sizes_with(trial.sizes), tools_,
                                               callables_.get());
    }
    Workspace& workspace = *staging.workspace;
    workspace.fill(trial.draw);
    announce_oracle();
    if (!workspace.knows_answers()) workspace.compute_answers(oracle());
    const std::string doubt = workspace.adopt_answers();
    spoiled_ = spoiled_ || spoils_worker(workspace);
    if (!doubt.empty()) {
      staging.answers = {Response::Kind::unfit, formatted("the {} fails there: {}", whose, doubt),
                         true};
    } else if (trial.draw.pattern == Pattern::started && !workspace.keeps_start(oracle())) {
      staging.answers = {Response::Kind::unfit, formatted("the {} does not add to them", whose)};
    } else {
      staging.answers = workspace.widen_for(trial, usual_);
    }
  } catch (const Error& error) {
    staging.answers = unfit_for(error);
  }
  return staging;
}

/// Conditioning takes eight more answers, so it is measured only once a kernel needs it.
Response Harness::judge(Staging& staging, Configuration configuration) {
  Workspace& workspace = *staging.workspace;
  announcer_->candidate(configuration, order_->deadline_seconds + 120);
  const Pattern pattern = staging.trial.draw.pattern;
  const bool exact = pattern == Pattern::small_whole;
  const CoarseRounding rounding =
      exact ? CoarseRounding() : rounding_of(configuration).value_or(CoarseRounding());
  const double share = (pattern == Pattern::declared ? 1.25 : 2) * rounding.share;
  Check check = workspace.check(share);
  if (!check.right() && !workspace.damaged() && !workspace.conditioned() && !exact &&
      staging.trial.kind != TrialKind::repeats) {
    workspace.condition(oracle(), staging.trial, usual_, [&] { announce_oracle(); });
    check = workspace.check_outputs(share);
  }
  spoiled_ = spoiled_ || spoils_worker(workspace);
  if (check.right()) return {};
  if (workspace.dissents() && stalls(rounding, pattern)) {
    return {Response::Kind::unfit, "long sums in 16 bits stall on terms of one sign"};
  }
  const bool plain = !workspace.damaged() && staging.answers.kind == Response::Kind::right;
  return {plain ? Response::Kind::wrong : Response::Kind::broken, check.fault};
}

Response Harness::face(Staging& staging, const Loaded& loaded, double repeat_seconds) {
  Workspace& workspace = *staging.workspace;
  const double share = rounding_of(loaded.configuration).value_or(CoarseRounding()).share;
  const auto run = [&](int count) {
    workspace.reset(count % workspace.poison_patterns());
    launch(loaded, workspace);
    queue_->finish();
  };
  const auto start = std::chrono::steady_clock::now();
  const auto spent = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  int launches = workspace.poison_patterns();
  if (staging.trial.draw.redraw != Redraw::none) {
    // On a CPU what a kernel remembers may stay with one of the driver's threads.
    const int most = device_->spec().gpu || callables_ ? 1 : 12;
    workspace.set_redrawn(false);
    for (launches = 0; launches < most && (launches < 2 || spent() < 0.25);) run(launches++);
    workspace.set_redrawn(true);
  }
  const bool repeats = staging.trial.kind == TrialKind::repeats;
  std::optional<SpreadThreads> spread;
  if (repeats && !device_->spec().gpu) spread.emplace();
  constexpr int fewest_repeats = 4;
  constexpr int most_repeats = 2000;
  const auto more = [&](int done) {
    if (!repeats) return done < launches;
    return done < fewest_repeats || (done < most_repeats && spent() < repeat_seconds);
  };
  // The inputs and the bands are looked at after the last launch, or a wrong one.
  int done = 0;
  do {
    run(done++);
  } while (more(done) && workspace.check_outputs(share).right());
  Response response = judge(staging, loaded.configuration);
  if (repeats && response.kind != Response::Kind::right) {
    response.detail.insert(0, formatted("in launch {} on the same data: ", done));
  }
  return response;
}

Response Harness::face_trial(Staging& staging, const Candidate& candidate, double repeat_seconds) {
  const Trial trial = staging.trial;
  Response response;
  try {
    response = face(staging, finalist(candidate), repeat_seconds);
    if (response.kind != Response::Kind::right || trial.kind != TrialKind::other_sizes ||
        candidate.rounding.value_or(CoarseRounding()).terms == 0) {
      return response;
    }
    // The room that its sums get would hide a tail.
    response = sum_exactly(finalist(candidate), trial.sizes);
  } catch (const Raised& raised) {
    queue_->finish();
    // Alone, a kernel may decline a size. Among others it is a crash like any other.
    const bool declines = !trial.sizes.empty() && problem_.python.value().check;
    response = {declines ? Response::Kind::unfit : Response::Kind::broken, raised.what(), declines};
  } catch (const Error& error) {
    response = unfit_for(error);
  }
  staging = stage(trial);
  return response;
}

void Harness::examine(const TrialOrder& order, Announcer& announcer,
                      const std::function<void(const Response&)>& respond) {
  order_ = &order;
  announcer_ = &announcer;
  const Trial& trial = order.trial.value();
  if (usual_.empty()) stocked(0, first_seed);
  Staging staging{trial};
  if (trial.kind == TrialKind::own_scale) staging.answers = own_scale_need();
  if (staging.answers.kind != Response::Kind::unfit) staging = stage(trial);
  // A race needs threads that meet, which on a CPU they seldom do.
  const double repeat_seconds = device_->spec().gpu ? 0.03 : 0.25;
  for (const Candidate& candidate : order.candidates) {
    if (staging.answers.kind != Response::Kind::unfit && staging.workspace->damaged()) {
      if (spoiled_) return;
      staging = stage(trial);
    }
    if (staging.answers.kind == Response::Kind::unfit) {
      respond(staging.answers);
      continue;
    }
    const bool first = &candidate == order.candidates.data();
    respond(face_trial(
        staging, candidate,
        repeat_seconds / (first ? 1 : static_cast<double>(order.candidates.size() - 1))));
  }
}

}  // namespace gpudyno::tune
