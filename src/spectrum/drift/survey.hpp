// The work of `gpudyno drift`: from some files to their lists and a Survey.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spectrum/drift/cadence.hpp"
#include "spectrum/drift/inject.hpp"
#include "spectrum/drift/pictures.hpp"

namespace gpudyno::spectrum {

struct SurveyRequest {
  std::vector<std::string> files;
  ScanOptions scan;    ///< Without its name.
  std::string device;  ///< Empty: the one that will finish first.
  double min_drift = 0;
  std::optional<double> snr;  ///< Absent: default_drift_snr.
  std::string cadence;
  std::size_t injections = 0;

  // Empty names are not written. The page is the caller's to write, from the Survey.
  std::string signals;
  std::string dat;
  std::string events;
  std::string page;
};

/// All that the summary and the page show. Times count from the start of the first scan.
struct Survey {
  SurveyRequest request;
  std::vector<ScanFacts> scans;
  std::string device;
  std::string device_name;
  double snr = 0;
  double false_signals = 0;
  int most_rows = 0;                 ///< That are searched together.
  std::vector<DriftSignal> signals;  ///< The strongest first.
  std::uint64_t bursts = 0;
  std::uint64_t too_slow = 0;
  std::optional<std::vector<DriftEvent>> events;  ///< The strongest first.
  std::optional<Completeness> completeness;
  /// For the first events, or without a cadence the first signals: one for each scan that it has.
  std::vector<std::vector<TrackPicture>> pictures;
  bool partial = false;
  double seconds = 0;
  double device_start_seconds = 0;
  double search_seconds = 0;  ///< With reading, and without cadence, injections and pictures.
};

/// Both are called on the caller's thread only.
struct SurveyObserver {
  Warn warn;
  std::function<void(double share, const std::string& label)> progress;
};

/// Throws Error, and then leaves no file behind. When interrupted, it saves what is finished.
Survey run_survey(const SurveyRequest& request, const SurveyObserver& observer);

}  // namespace gpudyno::spectrum
