#include "spectrum/stream/open_rows.hpp"

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {

OpenRows::OpenRows(Device& device, std::size_t channels, const std::vector<std::size_t>& lengths)
    : turns(channels), device_(device) {
  constexpr std::uint64_t most_on_host = 2 * GiB + 512 * MiB;
  for (const std::size_t length : lengths) starts_.push_back(starts_.back() + length);
  const std::uint64_t bytes = channels * starts_.back() * sizeof(double);
  if (channels > 1 && device.spec().is_cpu() && bytes > most_on_host) {
    throw Error(Error::Kind::input,
                formatted("integrating {} channels at these lengths takes {}, and on the CPU the "
                          "limit is {}; lower --length, or take one --channel at a time",
                          channels, format_bytes(bytes), format_bytes(most_on_host)));
  }
  memory_ = device.allocate(bytes);
}

void OpenRows::restart() {
  turns.restart();
  const std::unique_ptr<Queue> queue = device_.make_queue();
  queue->fill(memory_.span(), 0);
  queue->finish();
}

}  // namespace gpudyno::spectrum
