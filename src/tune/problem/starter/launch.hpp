// A kernel's template arguments and launch: as the host code has them, or else by a guess.
#pragma once

#include "tune/problem/starter/host_code.hpp"
#include "tune/problem/starter/layout.hpp"
#include "tune/problem/starter/macros.hpp"

namespace gpudyno::tune {

/// What --init has read.
struct KernelSource {
  Declaration kernel;
  std::string code;       ///< Of the file and its headers.
  std::string host_code;  ///< The same, and of the file nearby that launches the kernel.
  std::optional<LaunchSite> site;
  bool cuda = true;
};

/// What can be tuned.
struct GuessedSpace {
  Settings macros;
  std::map<std::string, std::string> doubts;  ///< Of their usual values.
  std::vector<std::string> sides;             ///< Those that are a block's threads, by axis.
  std::vector<std::string> fixed;             ///< Those of which the host allows one value.
};

struct GuessedLaunch {
  std::vector<std::string> block;
  std::vector<std::string> grid;
  Guess shared;
  std::string doubt;
  std::vector<std::string> where;  ///< Some may not hold, or not even parse.
  std::string doubt_of_where;
};

/// A name for a block's threads that the source does not use.
std::string block_parameter(const KernelSource& source);
/// The kernel's parameter to which the host passes the block's size, or nothing.
std::string block_scalar(const KernelSource& source);

/// The kernel's name with its template arguments. Their numbers join the space, and their types
/// take the parameters' places in the kernel.
Guess instantiate_kernel(KernelSource& source, GuessedSpace& space);

/// Empty unless the host code's launch can be followed. Adds the block's size to the space.
std::optional<GuessedLaunch> launch_of_host(const KernelSource& source, GuessedSpace& space);
/// For a product that tests no index against its sizes, or loads fragments.
void require_whole_tiles(GuessedLaunch& launch, const KernelSource& source,
                         const GuessedGemm& gemm);
/// For a kernel that moves 16 bytes at once through pointers to single numbers.
void require_whole_vectors(GuessedLaunch& launch, const Declaration& kernel,
                           const GuessedLayout& layout, const GuessedSpace& space);
GuessedLaunch guess_launch(const KernelSource& source, const GuessedLayout& layout,
                           GuessedSpace& space);

}  // namespace gpudyno::tune
