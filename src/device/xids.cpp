#include "device/xids.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>

#include "core/text.hpp"

namespace gpudyno {

std::optional<std::string> read_kernel_log() {
  const int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (log < 0) return std::nullopt;
  std::string text;
  std::array<char, 8192> record = {};
  ssize_t bytes = 0;
  // EPIPE says that records were overwritten meanwhile.
  while ((bytes = read(log, record.data(), record.size())) > 0 || (bytes < 0 && errno == EPIPE)) {
    text.append(record.data(), std::max<ssize_t>(bytes, 0));
  }
  close(log);
  return text.empty() ? std::nullopt : std::optional(text);
}

// A record is "4,1200,86400000000,-;NVRM: Xid (PCI:0000:c6:00): 79, pid=...", with microseconds
// third.
std::vector<Xid> xids_in(std::string_view log, const std::string& pci_address, double now) {
  const std::string start =
      lower_case(formatted(";NVRM: Xid (PCI:{}", pci_address.substr(0, pci_address.find('.'))));
  std::vector<Xid> xids;
  std::istringstream lines(lower_case(log));
  for (std::string line; std::getline(lines, line);) {
    const std::string_view message =
        std::string_view(line).substr(std::min(line.find(';'), line.size()));
    if (message.starts_with(";nvrm: loading nvidia")) xids.clear();
    const std::size_t number = line.find("): ");
    if (!message.starts_with(start) || number == std::string::npos) continue;
    const auto code = static_cast<int>(std::strtol(&line[number + 3], nullptr, 10));
    const double microseconds = std::strtod(&line[line.find(',', line.find(',') + 1) + 1], nullptr);
    std::erase_if(xids, [&](const Xid& earlier) { return earlier.code == code; });
    xids.push_back({code, std::max(now - microseconds / 1e6, 0.0)});
  }
  return xids;
}

XidListener::XidListener(const NvmlGpu& gpu) {
  constexpr std::uint64_t xid_events = 0x8;
  void* events = nullptr;
  if (nvml_call("nvmlEventSetCreate", &events) != nvml_status::success) return;
  events_ = {events, [](void* set) { nvml_call("nvmlEventSetFree", set); }};
  if (!gpu.call("nvmlDeviceRegisterEvents", xid_events, events)) events_ = {};
}

std::vector<Xid> XidListener::take() {
  constexpr std::size_t most = 64;
  std::vector<Xid> xids;
  nvml::Event event = {};
  while (events_.get() != nullptr && xids.size() < most &&
         nvml_call("nvmlEventSetWait_v2", events_.get(), &event, 0U) == nvml_status::success) {
    xids.push_back({static_cast<int>(event.data)});
  }
  return xids;
}

}  // namespace gpudyno
