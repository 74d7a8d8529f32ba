#include "machine/verdict/compare.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "machine/benchmarks/description.hpp"
#include "machine/verdict/evidence.hpp"
#include "result/range.hpp"

namespace gpudyno {
namespace {

double drift_between_runs(const Measurement& one) {
  const bool host_bound = one.device == "cpu" || one.metric == Metric::latency;
  return std::max(traits_of(one).noise, host_bound ? 0.05 : 0);
}

Contrast contrast(const Measurement* base, const Measurement* other, std::optional<double> floor,
                  bool shared) {
  Contrast made{.measured = other};
  if (base == nullptr || !base->seconds) return made;
  if (other == nullptr || other->status == Status::skipped) {
    if (base->headline) made.outcome = Change::missing;
    return made;
  }
  if (!other->seconds) {
    made.outcome = Change::broken;
    made.regression = floor.has_value();
    return made;
  }
  made.other_case = base->subject != other->subject;
  made.other_work = base->bytes != other->bytes || base->flops != other->flops;
  if (base->metric != other->metric) return made;

  const bool time = base->metric == Metric::latency;
  const Estimate over = figure_range(time ? *base : *other);
  const Estimate under = figure_range(time ? *other : *base);
  const Estimate ratio{over.median / under.median, over.low / under.high, over.high / under.low};
  made.ratio = ratio;
  made.outcome = ratio.median > 1 ? Change::faster : Change::slower;
  const bool equal = std::abs(std::log(ratio.median)) < std::log1p(drift_between_runs(*base));
  if (equal || tied(over, under)) made.outcome = Change::tie;
  if (!floor) return made;
  // A tuned kernel's size is not in its params.
  const bool unlike = made.other_case || (made.other_work && is_candidate(*base)) || shared;
  made.regression = made.outcome == Change::slower && ratio.high < *floor && !unlike;
  const bool may_be_under =
      ratio.median < *floor || (!equal && ratio.median < 1 && ratio.low < *floor);
  made.doubtful = may_be_under && !made.regression;
  return made;
}

/// What a headline is about, whatever size or geometry the device gave it.
std::string topic_of(const Measurement& one, bool with_variant) {
  const Subject& subject = one.subject;
  std::string topic = subject.benchmark + "\n" + (with_variant ? subject.variant : "");
  if (traits_of(one).type_follows_device && !with_variant) return topic;
  for (const auto& [name, value] : subject.params) {
    if (std::holds_alternative<std::string>(value)) topic += "\n" + std::get<std::string>(value);
  }
  return topic;
}

/// For each of `base`, the measurement of `other` that is the same case, or else the only headline
/// on its topic.
Measurements counterparts(const Measurements& base, const Measurements& other) {
  std::map<Subject, const Measurement*> same;
  for (const Measurement* one : other) same[one->subject] = one;
  Measurements found;
  for (const Measurement* one : base) found.push_back(same[one->subject]);

  for (const bool with_variant : {true, false}) {
    std::map<std::string, std::pair<std::vector<std::size_t>, Measurements>> topics;
    for (std::size_t i = 0; i < base.size(); ++i) {
      if (base[i]->headline) topics[topic_of(*base[i], with_variant)].first.push_back(i);
    }
    for (const Measurement* one : other) {
      if (one->headline) topics[topic_of(*one, with_variant)].second.push_back(one);
    }
    for (const auto& [topic, sides] : topics) {
      const auto& [ours, theirs] = sides;
      if (ours.size() == 1 && theirs.size() == 1 && found[ours.front()] == nullptr) {
        found[ours.front()] = theirs.front();
      }
    }
  }
  return found;
}

/// From the most exact to the least.
std::vector<std::string> device_keys(const DeviceRecord& device) {
  const Spec& spec = device.spec;
  const std::string backend = spec.id.substr(0, spec.id.find(':'));
  const std::string place = "place " + device.host + "\n" + spec.id;
  return {spec.uuid.empty() ? place : "uuid " + device.host + "\n" + backend + spec.uuid, place,
          "id " + spec.id, spec.gpu || spec.is_cuda() ? "gpu" : "processor"};
}

class Comparer {
 public:
  Comparer(Comparison& comparison, const Result& baseline) : comparison_(&comparison) {
    const std::vector<Measurements> measured = measurements_by_device(baseline);
    for (std::size_t i = 0; i < measured.size(); ++i) {
      if (measured[i].empty()) continue;
      for (const std::string& key : device_keys(baseline.devices[i])) {
        panel_of_.try_emplace(key, bases_.size());
      }
      panels_on_[baseline.devices[i].host].push_back(bases_.size());
      bases_.push_back(measured[i]);
      Panel& panel = comparison.panels.emplace_back();
      panel.devices.push_back({0, &baseline.devices[i]});
      for (const Measurement* one : measured[i]) panel.cases.push_back({one, {{one}}});
    }
    extras_.resize(bases_.size());
  }

  void add(std::size_t source, const Result& result) {
    const std::vector<Measurements> measured = measurements_by_device(result);
    std::vector<std::size_t> strangers;
    std::set<std::size_t> met;
    for (std::size_t i = 0; i < measured.size(); ++i) {
      if (measured[i].empty()) continue;
      const std::vector<std::string> keys = device_keys(result.devices[i]);
      const auto key =
          std::ranges::find_if(keys, [&](auto& one) { return panel_of_.contains(one); });
      if (key == keys.end()) {
        strangers.push_back(i);
        continue;
      }
      met.insert(panel_of_.at(*key));
      enter(panel_of_.at(*key), {source, &result.devices[i]}, measured[i]);
    }
    // With nothing else in common, a GPU is held against a processor.
    const bool nothing_in_common = met.empty() && !bases_.empty();
    for (const std::size_t i : strangers) {
      if (nothing_in_common) {
        enter(0, {source, &result.devices[i]}, measured[i]);
        met.insert(0);
      } else {
        comparison_->unmatched.push_back({source, &result.devices[i]});
      }
    }
    enter_absent(source, met);
  }

 private:
  /// Where many results stand against one of a fleet, each answers only for the hosts that it met.
  void enter_absent(std::size_t source, const std::set<std::size_t>& met) {
    const bool answers_for_all = comparison_->results.size() == 2 || panels_on_.size() == 1;
    std::set<std::string_view> hosts;
    for (const std::size_t panel : met) {
      hosts.insert(comparison_->panels[panel].devices.front().device->host);
    }
    for (const auto& [host, panels] : panels_on_) {
      // One that met nothing is missed on the first host.
      const bool first = met.empty() && host == panels_on_.begin()->first;
      if (!answers_for_all && !first && !hosts.contains(host)) continue;
      for (const std::size_t panel : panels) {
        if (!met.contains(panel)) enter(panel, {source, nullptr}, {});
      }
    }
  }

  void enter(std::size_t index, const ComparedDevice& compared, const Measurements& measured) {
    Panel& panel = comparison_->panels[index];
    const Measurements& base = bases_[index];
    const Measurements found = counterparts(base, measured);
    panel.devices.push_back(compared);
    for (ComparedCase& one : panel.cases) one.contrasts.emplace_back();
    for (std::size_t i = 0; i < base.size(); ++i) {
      const Contrast& made = panel.cases[i].contrasts.back() =
          contrast(base[i], found[i], comparison_->fail_below, compared.shared());
      comparison_->ratios += made.ratio ? 1 : 0;
      comparison_->regressions += made.regression ? 1 : 0;
      comparison_->doubts += made.doubtful ? 1 : 0;
      comparison_->missing += made.outcome == Change::missing ? 1 : 0;
    }
    // The headlines that the baseline lacks are shown without a ratio.
    std::set<std::string_view> benchmarks;
    for (const Measurement* one : base) benchmarks.insert(one->subject.benchmark);
    for (const Measurement* one : measured) {
      if (!one->headline || benchmarks.contains(one->subject.benchmark)) continue;
      const auto [row, added] =
          extras_[index].try_emplace(topic_of(*one, true), panel.cases.size());
      if (added) panel.cases.push_back({one, std::vector<Contrast>(panel.devices.size())});
      panel.cases[row->second].contrasts.back().measured = one;
    }
  }

  Comparison* comparison_;
  std::vector<Measurements> bases_;
  std::vector<std::map<std::string, std::size_t>> extras_;
  std::map<std::string, std::size_t> panel_of_;
  std::map<std::string_view, std::vector<std::size_t>> panels_on_;  ///< By host.
};

/// A wrong answer does not pass a gate just because the baseline never gave a right one.
void add_spoiled(Comparison& comparison) {
  std::set<const Measurement*> broken;
  for (const Panel& panel : comparison.panels) {
    for (const ComparedCase& one : panel.cases) {
      for (const Contrast& contrast : one.contrasts) {
        if (contrast.outcome == Change::broken) broken.insert(contrast.measured);
      }
    }
  }
  for (std::size_t source = 1; source < comparison.results.size(); ++source) {
    for (const Measurement& one : comparison.results[source]->measurements) {
      if (is_spoiled(one) && !broken.contains(&one)) comparison.spoiled.emplace_back(source, &one);
    }
  }
  if (comparison.fail_below) comparison.regressions += comparison.spoiled.size();
}

}  // namespace

bool ComparedDevice::shared() const {
  return device != nullptr && device->sensors && was_shared(*device->sensors);
}

Comparison compare(const std::vector<Result>& results, std::vector<std::string> files,
                   std::optional<double> fail_below) {
  Comparison comparison{.files = std::move(files), .fail_below = fail_below};
  for (const Result& result : results) comparison.results.push_back(&result);
  Comparer comparer(comparison, results.front());
  for (std::size_t i = 1; i < results.size(); ++i) comparer.add(i, results[i]);
  add_spoiled(comparison);

  for (std::size_t i = 1; fail_below && i < results.size(); ++i) {
    if (results[i].verdict != Verdict::pass) comparison.unsound.push_back(i);
  }
  const auto fails = [&](std::size_t i) { return results[i].verdict == Verdict::fail; };

  // What did not run never passes a gate.
  const bool doubt = comparison.ratios == 0 || comparison.doubts > 0 ||
                     !comparison.unsound.empty() || (fail_below && comparison.missing > 0);
  comparison.verdict = doubt ? Verdict::inconclusive : Verdict::pass;
  if (comparison.regressions > 0 || std::ranges::any_of(comparison.unsound, fails)) {
    comparison.verdict = Verdict::fail;
  }
  return comparison;
}

}  // namespace gpudyno
