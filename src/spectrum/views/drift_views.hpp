// What `gpudyno drift` shows.
#pragma once

#include <string>
#include <vector>

#include "spectrum/drift/survey.hpp"
#include "view/table.hpp"

namespace gpudyno::spectrum {

std::string render_summary(const Survey& survey, const Style& style);
/// One self-contained page, with the waterfall of each of the strongest signals or events.
std::string render_page(const Survey& survey, const std::vector<std::string>& warnings);

// Parts of both.
/// "SIGPROC filterbank, 32-bit: 16 rows of 18.3 s, 1,048,576 channels of 2.79 Hz from..."
std::string describe_scan(const ScanFacts& scan);
std::string describe_search(const Survey& survey);
std::string describe_signals(const Survey& survey);
std::string describe_events(const Survey& survey);
std::string describe_completeness(const Survey& survey);
/// Each is a heading and its lines, or nothing.
std::vector<Row> scan_rows(const Survey& survey);
std::vector<Row> signal_rows(const Survey& survey, std::size_t most);
std::vector<Row> event_rows(const Survey& survey, std::size_t most);
std::vector<Row> completeness_rows(const Survey& survey);

}  // namespace gpudyno::spectrum
