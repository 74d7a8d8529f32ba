#include "result/merge.hpp"

#include <malloc.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

void merge_problems(std::vector<Problem>& kept, const std::vector<Problem>& more) {
  std::set<std::string> known;
  for (const Problem& problem : kept) known.insert(problem.code + problem.message);
  for (const Problem& problem : more) {
    if (known.insert(problem.code + problem.message).second) kept.push_back(problem);
  }
}

/// Whatever either saw go wrong stays visible.
void merge_sensors(Sensors& kept, const Sensors& more) {
  merge_records(kept.records, more.records);
  kept.load_seconds += more.load_seconds;
  for (const auto& [reason, seconds] : more.slowed_seconds) kept.slowed_seconds[reason] += seconds;
  for (const auto member :
       {&Sensors::highest_clock_hz, &Sensors::highest_memory_clock_hz, &Sensors::highest_watts,
        &Sensors::highest_celsius, &Sensors::default_power_limit_watts, &Sensors::busy_before}) {
    keep_highest(kept.*member, more.*member);
  }
  for (const auto member :
       {&Sensors::lowest_clock_hz, &Sensors::capped_clock_hz, &Sensors::power_limit_watts}) {
    keep_lowest(kept.*member, more.*member);
  }
  for (const auto member :
       {&Sensors::new_corrected_errors, &Sensors::new_uncorrected_errors, &Sensors::new_replays}) {
    if (more.*member) kept.*member = (kept.*member).value_or(0) + *(more.*member);
  }
  for (const auto member : {&Sensors::remap_pending, &Sensors::remap_failed, &Sensors::mig,
                            &Sensors::mps, &Sensors::lost, &Sensors::reset_required}) {
    keep_highest(kept.*member, more.*member);
  }
  keep_highest(kept.gpu_generation, more.gpu_generation);
  keep_highest(kept.other_processes, more.other_processes);
  keep_highest(kept.earlier_uncorrected_errors, more.earlier_uncorrected_errors);
  keep_lowest(kept.nvlinks_up, more.nvlinks_up);
  if (kept.hops.empty() || narrowest_of(more.hops) < narrowest_of(kept.hops)) kept.hops = more.hops;
  if (more.link) {
    const Link other = kept.link.value_or(*more.link);
    kept.link = {std::min(other.generation, more.link->generation),
                 std::min(other.width, more.link->width)};
  }
}

/// Which of two measurements with one identity says more.
int gravity(Status status) {
  if (status == Status::skipped) return 0;
  return status == Status::ok ? 1 : 2;
}

/// What a device is known by on its host, whatever its number in one file.
std::string device_identity(const Spec& spec) {
  return spec.uuid.empty() ? spec.id : spec.id.substr(0, spec.id.find(':')) + spec.uuid;
}

class Merger {
 public:
  explicit Merger(std::size_t measurements) { merged_.measurements.reserve(measurements); }

  void add(Result part) {
    if (merged_.command.empty()) {
      merged_.version = part.version;
      merged_.command = part.command;
    }
    if (merged_.started.empty()) merged_.started = part.started;
    if (merged_.command != part.command) merged_.command = "report";
    merged_.complete = merged_.complete && part.complete;
    merged_.criteria = part.criteria;
    for (const std::string& name : part.series) {
      if (series_.insert(name).second) merged_.series.push_back(name);
    }
    for (const Host& host : part.hosts) add_host(host);
    ids_.clear();
    identities_.clear();
    for (DeviceRecord& device : part.devices) add_device(std::move(device));
    add_measurements(std::move(part.measurements));
    for (Timeline& burn : part.timelines) {
      burn.device = new_id(burn.host, burn.device);
      place(merged_.timelines, timelines_, {burn.host, burn.device}) = burn;
    }
    for (Tuning& tuning : part.tunings) {
      tuning.device = new_id(tuning.host, tuning.device);
      place(merged_.tunings, tunings_, {tuning.host, tuning.device + " " + tuning.benchmark}) =
          tuning;
    }
  }

  Result take() { return std::move(merged_); }

 private:
  using Key = std::pair<std::string, std::string>;
  using Index = std::map<Key, std::size_t>;

  struct BySubject {
    const std::vector<Measurement>* all;
    bool operator()(std::size_t a, std::size_t b) const {
      return (*all)[a].subject < (*all)[b].subject;
    }
  };

  /// The item with this key, which is added if there is none.
  template <typename Item>
  static Item& place(std::vector<Item>& items, Index& index, const Key& key) {
    const auto [entry, added] = index.try_emplace(key, items.size());
    if (added) items.emplace_back();
    return items[entry->second];
  }

  [[nodiscard]] std::string new_id(const std::string& host, const std::string& id) const {
    const auto found = ids_.find({host, id});
    return found == ids_.end() ? id : found->second;
  }

  void add_host(Host host) {
    Host& kept = place(merged_.hosts, hosts_, {host.name, ""});
    merge_problems(host.problems, kept.problems);
    if (kept.criteria) {
      add_criteria(*kept.criteria, host.criteria.value_or(Criteria()));
      host.criteria = kept.criteria;
    }
    kept = std::move(host);
  }

  std::string free_id(const std::string& host, const std::string& wanted) {
    const std::string backend = wanted.substr(0, wanted.find(':'));
    std::size_t& number = next_number_[{host, backend}];
    std::string id = wanted;
    while (!taken_.insert({host, id}).second) id = formatted("{}:{}", backend, number++);
    return id;
  }

  void add_device(DeviceRecord device) {
    Spec& spec = device.spec;
    // A file may give two GPUs one UUID, and they are two all the same.
    std::string identity = device_identity(spec);
    if (!identities_.insert({device.host, identity}).second) identity += spec.id;
    DeviceRecord& kept = place(merged_.devices, devices_, {device.host, identity});
    const std::string id = kept.spec.id.empty() ? free_id(device.host, spec.id) : kept.spec.id;
    ids_[{device.host, spec.id}] = id;
    spec.id = id;
    if (device.passive && !kept.spec.id.empty() && !kept.passive) {
      // NVML alone does not tell the limits that the measurements are judged by.
      spec = kept.spec;
      device.passive.reset();
    }
    merge_problems(device.problems, kept.problems);
    if (kept.sensors && device.sensors) merge_sensors(*device.sensors, *kept.sensors);
    if (!device.sensors) device.sensors = kept.sensors;
    kept = std::move(device);
  }

  /// In place, as a fleet's measurements are too many to hold twice.
  void add_measurements(std::vector<Measurement> more) {
    std::vector<Measurement>& all = merged_.measurements;
    std::size_t kept = all.size();
    if (all.empty() && more.capacity() >= all.capacity()) {
      all = std::move(more);
    } else {
      std::ranges::move(more, std::back_inserter(all));
    }
    for (std::size_t i = kept; i < all.size(); ++i) {
      if (i != kept) all[kept] = std::move(all[i]);
      Measurement& one = all[kept];
      one.device = new_id(one.host, one.device);
      if (const std::string peer = one.subject.text("to"); !peer.empty()) {
        one.subject.params["to"] = new_id(one.host, peer);
      }
      auto& known =
          measurements_.try_emplace({one.host, one.device}, BySubject{&all}).first->second;
      const auto [first, added] = known.insert(kept);
      if (added) {
        ++kept;
      } else if (gravity(one.status) >= gravity(all[*first].status)) {
        all[*first] = std::move(one);
      }
    }
    all.resize(kept);
  }

  Result merged_;
  std::set<std::string> series_;
  Index hosts_;
  Index devices_;
  Index timelines_;
  Index tunings_;
  std::map<Key, std::set<std::size_t, BySubject>> measurements_;
  std::set<Key> taken_;
  Index next_number_;
  std::map<Key, std::string> ids_;  ///< From those of the present part to the merged ones.
  std::set<Key> identities_;        ///< Of the present part's devices.
};

/// A tuning run is one whole, and its size is no part of its measurements' identity.
void drop_earlier_tunings(std::vector<Result>& oldest_first) {
  std::map<std::string, Params> later_sizes;
  for (Result& part : std::views::reverse(oldest_first)) {
    std::erase_if(part.tunings, [&](const Tuning& tuning) {
      std::string device = tuning.device;
      for (const DeviceRecord& one : part.devices) {
        if (one.host == tuning.host && one.spec.id == tuning.device)
          device = device_identity(one.spec);
      }
      const auto [later, added] = later_sizes.try_emplace(
          joined({tuning.host, device, tuning.benchmark}, "\n"), tuning.size);
      if (added) return false;
      if (later->second != tuning.size) {
        throw Error(
            Error::Kind::input,
            formatted("the files hold {} on {} at different sizes, and a result holds one; give "
                      "them one at a time, or to 'gpudyno compare'",
                      tuning.benchmark, tuning.device));
      }
      std::erase_if(part.measurements, [&](const Measurement& one) {
        return one.host == tuning.host && one.device == tuning.device &&
               one.subject.benchmark == tuning.benchmark;
      });
      return true;
    });
  }
}

/// What was said of one file's hosts must not excuse or accuse another's.
void keep_criteria_apart(std::vector<Result>& results) {
  if (std::ranges::adjacent_find(results, std::not_equal_to(), &Result::criteria) == results.end())
    return;
  for (Result& part : results) {
    if (part.criteria == Criteria()) continue;
    for (Host& host : part.hosts) host.criteria = criteria_for(host, part);
    part.criteria = {};
  }
}

}  // namespace

Criteria criteria_for(const Host& host, const Result& result) {
  Criteria criteria = host.criteria.value_or(Criteria());
  add_criteria(criteria, result.criteria);
  return criteria;
}

void add_criteria(Criteria& criteria, const Criteria& more) {
  if (more.gpus) criteria.gpus = more.gpus;
  if (more.hosts) criteria.hosts = more.hosts;
  std::set<std::string> codes(criteria.accepted.begin(), criteria.accepted.end());
  codes.insert(more.accepted.begin(), more.accepted.end());
  criteria.accepted.assign(codes.begin(), codes.end());
}

Result merge_results(std::vector<Result> results) {
  std::ranges::stable_sort(results, {}, &Result::started);
  drop_earlier_tunings(results);
  keep_criteria_apart(results);
  std::size_t measurements = 0;
  for (const Result& part : results) measurements += part.measurements.size();
  Merger merger(measurements);
  for (std::size_t i = 0; i < results.size(); ++i) {
    merger.add(std::move(results[i]));
    // The parts leave holes in the heap, which would stay resident beside the merged copy.
    if (i % 64 == 63) malloc_trim(0);
  }
  return merger.take();
}

}  // namespace gpudyno
