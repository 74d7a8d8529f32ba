#include "device/nvlink.hpp"

#include <algorithm>

#include "core/sensors.hpp"

namespace gpudyno {
namespace {

constexpr unsigned common_speed_field = 90;
constexpr unsigned link_speed_field = 164;
constexpr unsigned link_state_field = 165;  // 0 is down, 1 up, 2 asleep, 3 closed to traffic.
constexpr unsigned most_nvlinks = 36;

/// Of the GPU's links that `leads` picks.
std::optional<double> bandwidth_where(const Spec& spec, const auto& leads) {
  const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
  if (!gpu) return std::nullopt;
  std::vector<unsigned> links = nvlinks_up(*gpu).value_or(std::vector<unsigned>());
  std::erase_if(links, [&](unsigned link) { return !leads(*gpu, link); });
  return nvlink_bandwidth(*gpu, links);
}

}  // namespace

std::optional<std::vector<unsigned>> nvlinks_up(const NvmlGpu& gpu) {
  std::vector<NvmlField> fields(most_nvlinks);
  for (unsigned link = 0; link < most_nvlinks; ++link) fields[link] = {link_state_field, link};
  std::vector<std::optional<double>> states = gpu.read_fields(fields);
  // Older drivers have only the call, which takes a link that sleeps for one that is down.
  const bool by_call = !states.front();
  std::optional<std::vector<unsigned>> up;
  for (unsigned link = 0; link < most_nvlinks; ++link) {
    if (by_call) states[link] = gpu.read("nvmlDeviceGetNvLinkState", link);
    if (states[link] && !up) up.emplace();
    if (states[link] == 1 || states[link] == 2) up->push_back(link);
  }
  return up;
}

std::optional<double> nvlink_bandwidth(const NvmlGpu& gpu, const std::vector<unsigned>& links) {
  std::vector<NvmlField> fields{{common_speed_field}};
  for (const unsigned link : links) fields.push_back({link_speed_field, link});
  // All run at one speed, which a link that sleeps may not tell.
  std::optional<double> megabytes;
  for (const std::optional<double> speed : gpu.read_fields(fields)) keep_highest(megabytes, speed);
  return in_units(megabytes.value_or(0) * static_cast<double>(links.size()), 1e6);
}

std::optional<double> nvlink_bandwidth(const Spec& from, const std::vector<std::string>& peers) {
  const auto to_switch = [](const NvmlGpu& gpu, unsigned link) {
    constexpr int nvswitch = 2;
    return gpu.read<int>("nvmlDeviceGetNvLinkRemoteDeviceType", link) == nvswitch;
  };
  if (from.pci_address.empty() || peers.empty() || std::ranges::count(peers, "") > 0)
    return std::nullopt;
  std::optional<double> switched = bandwidth_where(from, to_switch);
  std::optional<double> direct = 0;
  for (const std::string& peer : peers) {
    // An empty one is the lesser.
    switched = std::min(switched, bandwidth_where({.pci_address = peer}, to_switch));
    const std::optional<double> own = bandwidth_where(from, [&](const NvmlGpu& gpu, unsigned link) {
      return gpu.read_address("nvmlDeviceGetNvLinkRemotePciInfo_v2", link) == peer;
    });
    direct = direct && own ? std::optional(*direct + *own) : std::nullopt;
  }
  return direct ? direct : switched;
}

}  // namespace gpudyno
