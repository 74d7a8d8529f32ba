#include "core/sensors.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "core/rated.hpp"

namespace gpudyno {

Reading mean_of(const std::vector<Reading>& readings) {
  Reading mean;
  for (const auto member : {&Reading::clock_hz, &Reading::watts, &Reading::celsius}) {
    double sum = 0;
    double count = 0;
    for (const Reading& reading : readings) {
      sum += (reading.*member).value_or(0);
      count += reading.*member ? 1 : 0;
    }
    if (count > 0) mean.*member = sum / count;
  }
  std::set<std::string> reasons;
  for (const Reading& reading : readings) {
    reasons.insert(reading.slowed_by.begin(), reading.slowed_by.end());
  }
  mean.slowed_by.assign(reasons.begin(), reasons.end());
  return mean;
}

void merge_records(GpuRecords& kept, const GpuRecords& more) {
  using R = GpuRecords;
  const auto highest = [&](auto... members) { (keep_highest(kept.*members, more.*members), ...); };
  const auto lowest = [&](auto... members) { (keep_lowest(kept.*members, more.*members), ...); };
  highest(&R::kernel_log_read, &R::recovery_action, &R::ecc_off, &R::corrected_errors,
          &R::lifetime_corrected_errors, &R::lifetime_uncorrected_errors,
          &R::sram_threshold_exceeded, &R::banks_without_spare, &R::repair_pending,
          &R::nvlink_errors, &R::nvlink_recoveries, &R::fabric_degraded, &R::celsius,
          &R::memory_celsius, &R::memory_limit_celsius);
  lowest(&R::idle_link_width, &R::nvlink_bandwidth, &R::fabric_ready);
  for (const Xid& xid : more.xids) {
    const auto same = std::ranges::find(kept.xids, xid.code, &Xid::code);
    if (same == kept.xids.end()) {
      kept.xids.push_back(xid);
    } else if (xid.seconds_before < same->seconds_before) {
      *same = xid;
    }
  }
  for (const std::string& reason : more.slowed_by) {
    if (std::ranges::count(kept.slowed_by, reason) == 0) kept.slowed_by.push_back(reason);
  }
  for (const auto& [reason, seconds] : more.slowed_seconds) {
    kept.slowed_seconds[reason] = std::max(kept.slowed_seconds[reason], seconds);
  }
}

double narrowest_of(const std::vector<Hop>& hops) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const Hop& hop : hops)
    narrowest = std::min(narrowest, link_bandwidth(hop.link).value_or(narrowest));
  return narrowest;
}

}  // namespace gpudyno
