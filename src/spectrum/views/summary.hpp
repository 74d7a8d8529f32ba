#pragma once

#include <string>
#include <vector>

#include "spectrum/stream/analysis.hpp"
#include "spectrum/views/tables.hpp"

namespace gpudyno::spectrum {

/// "WAV, cs16, 353,792 samples at 12.001 kHz (29.5 s)".
std::string describe_recording(const Analysis& outcome);
/// "Window hann, threshold 22".
std::string describe_search(const Analysis& outcome);

/// A heading, and the rows and spikes at each length.
std::vector<Row> length_rows(const Analysis& outcome);
/// "3 signals; noise alone would give 0.0012."
std::string describe_signals(const Analysis& outcome);
/// "Power is over the local noise".
std::string_view describe_power(const Analysis& outcome);
/// A heading, and the strongest signals of all lengths; or nothing.
std::vector<Row> signal_rows(const Analysis& outcome, std::size_t most);
/// A heading, and the strongest spikes of all lengths; or nothing.
std::vector<Row> strongest_rows(const Analysis& outcome, std::size_t most);
/// The same for pulses.
std::vector<Row> pulse_rows(const Analysis& outcome, std::size_t most);

/// The recording, the rows and spikes at each length, the best hits, and the speed.
std::string render_summary(const Analysis& outcome, const Style& style);

}  // namespace gpudyno::spectrum
