#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/outputs.hpp"

namespace gpudyno {

/// Saves a command's result while it still runs, so that a host that dies under load leaves it.
class Checkpoints {
 public:
  /// Only those of the outputs are written that are files. They must have been prepared.
  Checkpoints(const Outputs& outputs, Criteria criteria, std::chrono::seconds period);

  /// Writes what `so_far` gives, marked as incomplete, if it is time to. A file that cannot be
  /// written costs a warning, and not the measuring.
  void save(const std::function<Result()>& so_far);

  /// Call it before a partial result is written in any other way. Sets the earlier files aside.
  void keep_earlier_files();
  /// After the last write. A whole result outdates what was set aside; a partial one names it.
  void finish(bool whole) const;
  /// For files that only stood in for a result which another process writes.
  void remove_files() const;

 private:
  struct File {
    std::string name;
    Rendering Renderings::* render;
    bool looked_for_earlier = false;
    std::optional<std::string> earlier;  ///< Where that is kept.
  };

  std::vector<File> files_;
  Criteria criteria_;
  std::chrono::steady_clock::duration period_;
  std::chrono::steady_clock::time_point due_;
  bool warned_ = false;
};

}  // namespace gpudyno
