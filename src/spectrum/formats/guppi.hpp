// The numbered files of a GUPPI RAW recording, as one unbroken run of samples for each channel.
#pragma once

#include <memory>
#include <vector>

#include "spectrum/formats/guppi_header.hpp"
#include "spectrum/formats/recording.hpp"

namespace gpudyno::spectrum {

class GuppiStem {
 public:
  /// Reads every header, and fills in the container's `info`. Takes over its `bytes`.
  GuppiStem(Container& container, const RecordingChoice& choice);

  [[nodiscard]] Format format() const;
  /// The samples must lie within the recording. Those of missing blocks are zero.
  void read(std::uint64_t channel, std::uint64_t first, std::size_t count, char* into) const;

 private:
  struct StoredBlock {
    Bytes* file = nullptr;
    std::uint64_t offset = 0;
    std::optional<std::uint64_t> packet;
    std::uint64_t number = 0;  ///< In time, with the missing ones.
  };
  /// Some of the antennas or polarisations.
  struct Picked {
    std::uint64_t first = 0;
    std::uint64_t count = 1;
  };

  void add_files(Container& container);
  void add_blocks(const std::string& name, const Container& container);
  [[nodiscard]] std::uint64_t packets_per_block(const GuppiHeader& header) const;
  void number_blocks(const Container& container, std::uint64_t packets);
  void describe(Container& container, const RecordingChoice& choice);
  [[nodiscard]] std::uint64_t step() const { return layout_.times() - layout_.overlap; }
  void read_block(const StoredBlock& block, std::uint64_t channel, std::uint64_t time,
                  std::size_t count, char* into) const;

  GuppiLayout layout_;
  Picked antennas_;
  Picked polarisations_;
  std::vector<std::unique_ptr<Bytes>> files_;
  std::vector<StoredBlock> blocks_;
};

}  // namespace gpudyno::spectrum
