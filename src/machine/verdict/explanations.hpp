// The entries of docs/reference/findings.md. The program holds that page, so that a report or a
// package without the manual can still say what a finding means.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace gpudyno {

/// For each finding's code, its paragraphs as plain text. The first gives its meaning.
const std::map<std::string, std::vector<std::string>>& explanations();

}  // namespace gpudyno
