// Looks up what `gpudyno tune` found, at run time.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gpudyno/error.hpp"

namespace gpudyno {

struct TunedQuery {
  std::string kernel;  ///< The problem's first kernel, without template arguments.
  /// "cuda:N", "opencl:N" or "cpu", which is asked for its name and architecture; or a device's
  /// name.
  std::string device;
  std::string architecture;            ///< With a device's name: "sm_90".
  std::map<std::string, double> size;  ///< As in the problem's [size], or some of it.
  /// The parameters, if no winner fits. One that lacks any of their names does not.
  std::map<std::string, std::string> defaults;
  std::string compiler;  ///< If set, such as "NVRTC 13.0", other compilers' winners do not fit.
  std::string file;      ///< Of winners. If empty, the one that `gpudyno tune` writes unasked.
  std::string source;    ///< If set, how the source's path must end: "blas/axpy.cu".
  std::vector<std::string> flags;  ///< The problem's flags must include these: "-DREAL=double".
  std::string problem;  ///< If set, how the problem file's path must end: "blas/axpy.toml".
};

struct Tuned {
  /// From best to worst.
  enum class Match : std::uint8_t { exact, nearest_size, same_architecture, defaults };

  Match match = Match::defaults;
  std::string kernel;  ///< The variant that won, with its template arguments.
  std::map<std::string, std::string> parameters;
  std::vector<std::string> flags;      ///< The problem's flags, then -DNAME=VALUE for each macro.
  std::array<unsigned, 3> block = {};  ///< Zero with the defaults.
  std::map<std::string, double> size;  ///< That it was tuned for.
};

/// The winner for this device and size; or else for its nearest size; or else for the nearest size
/// on a device of the same architecture; or else the defaults. A winner does not fit a size that
/// its `where` forbids or like one at which it was wrong; nor once its source, includes, data files
/// or problem file have changed. Throws Error for a damaged file or a missing device.
GPUDYNO_API Tuned find_tuned(const TunedQuery& query);

/// "exact", "nearest size", "same architecture" or "default".
GPUDYNO_API const char* describe(Tuned::Match match);

}  // namespace gpudyno
