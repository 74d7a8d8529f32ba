// Turns a request in seconds and hertz into a job in samples and bins.
#pragma once

#include "spectrum/stream/analyse.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// The lanes go from the shortest length up. Leaves the device and the threads to the caller.
StreamJob make_job(const Request& request, const Recording& recording, const Warn& warn);

/// Throws an input Error unless that many of the job's samples fill a row of each length.
void require_one_row(const Request& request, std::uint64_t samples, const StreamJob& job);

/// As Plan::rows.
std::uint64_t rows_of_lane(const Options& lane, std::uint64_t samples);

}  // namespace gpudyno::spectrum
