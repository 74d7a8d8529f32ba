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

double narrowest_of(const std::vector<Hop>& hops) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const Hop& hop : hops)
    narrowest = std::min(narrowest, link_bandwidth(hop.link).value_or(narrowest));
  return narrowest;
}

}  // namespace gpudyno
