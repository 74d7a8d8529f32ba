// What a telescope's file says of where and when it looked. It passes from one format to the next.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpudyno::spectrum {

inline constexpr double seconds_per_day = 86400;

struct Observation {
  std::string source;
  std::string raw_file;
  std::optional<double> start_mjd;
  double ra_hours = 0;
  double dec_degrees = 0;
  double azimuth = 0;  ///< In degrees, as is the zenith angle.
  double zenith_angle = 0;
  // SIGPROC's numbers.
  std::int32_t telescope_id = 0;
  std::int32_t machine_id = 0;
  std::int32_t beams = 1;
  std::int32_t beam = 0;
  std::int32_t barycentric = 0;
};

}  // namespace gpudyno::spectrum
