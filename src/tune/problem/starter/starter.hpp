#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpudyno::tune {

struct StartingProblem {
  std::string text;
  std::vector<std::string> doubts;  ///< What the text marks as a guess, each with its line.
};

/// A problem file for the kernel of this name, or else the first, of a .cu or .cl file.
StartingProblem starting_problem(const std::filesystem::path& path, const std::string& name);

}  // namespace gpudyno::tune
