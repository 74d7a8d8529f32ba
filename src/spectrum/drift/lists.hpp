// The files that list a drift search's signals.
#pragma once

#include <span>
#include <string>

#include "core/file_kind.hpp"
#include "spectrum/drift/scan.hpp"
#include "spectrum/drift/signal.hpp"

namespace gpudyno::spectrum {

extern const FileKind dat_file_kind;

/// As CSV, or in the format of the name's extension.
std::string signals_text(const std::string& name, std::span<const DriftSignal> signals,
                         std::span<const ScanFacts> scans);

/// Replaces each "{name}" by the scan's file name, without its folder and its extension.
std::string name_for_scan(std::string name, const ScanFacts& scan);

/// turboSETI's list of the signals in scan `number`.
std::string dat_text(std::span<const DriftSignal> signals, std::size_t number,
                     const ScanFacts& scan, double max_drift);

}  // namespace gpudyno::spectrum
