#pragma once

#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// What the figures of each device mean, a sentence or two for each group that has something to
/// say.
std::vector<Note> notes_on(const Result& result);

}  // namespace gpudyno
