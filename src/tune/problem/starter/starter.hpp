#pragma once

#include <filesystem>
#include <string>

namespace gpudyno::tune {

/// A problem file that is to lie beside `source`, guessed from its first kernel.
std::string starting_problem(const std::filesystem::path& source);

}  // namespace gpudyno::tune
