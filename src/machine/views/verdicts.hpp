// Findings and verdicts, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"
#include "view/table.hpp"

namespace gpudyno {

struct FindingText {
  std::string title;
  std::string message;
  std::string advice;
  Tone tone = Tone::plain;
  std::string code;
};

/// Findings that say the same are shown once, with their places. Past `most` with one code, the
/// rest are only named.
std::vector<FindingText> finding_texts(const Result& result, std::size_t most);

Cell verdict_cell(Verdict verdict);

/// What to add to the verdict's word, or nothing.
std::string verdict_remark(const Result& result);

/// A row for each device that has a verdict: its place, its name, the verdict and the codes of its
/// findings. With `troubled_only`, those that pass with no warning are left out.
std::vector<Row> verdict_rows(const Result& result, bool troubled_only);

/// For each host that fails, up to `most`: its action, and the GPUs that it is about.
std::vector<std::string> action_lines(const Result& result, std::size_t most);

/// Titles, and a row for each GPU that was only read. Nothing if there is none.
std::vector<Row> state_rows(const Result& result);
inline constexpr const char* state_alignment = "lllrrrrrr";

/// "node7 cuda:0", or with one host "cuda:0".
std::string describe_place(const Result& result, const std::string& host,
                           const std::string& device);

/// Whether there are too many devices on too many hosts to show each in full.
bool is_fleet(const Result& result);

/// Titles, then for each model and headline its lowest, median and highest figure.
std::vector<Row> fleet_rows(const Result& result);
inline constexpr const char* fleet_alignment = "lrrrrl";

/// "64 hosts and 576 devices: 574 pass, 2 fail"
std::string describe_fleet(const Result& result);

}  // namespace gpudyno
