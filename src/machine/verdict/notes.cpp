#include "machine/verdict/notes.hpp"

#include <map>

#include "machine/benchmarks/description.hpp"

namespace gpudyno {

std::vector<Note> notes_on(const Result& result) {
  std::vector<Note> notes;
  std::map<std::pair<std::string_view, std::string_view>, const Timeline*> burns;
  for (const Timeline& burn : result.timelines) burns[{burn.host, burn.device}] = &burn;
  std::vector<Measurements> by_device = measurements_by_device(result);
  std::map<std::string_view, Measurements> cpus;
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    if (result.devices[i].spec.is_cpu()) cpus[result.devices[i].host] = by_device[i];
  }
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    std::erase_if(by_device[i], [](const Measurement* one) { return !one->seconds; });
    const DeviceRecord& device = result.devices[i];
    const NoteSource source{device, by_device[i], cpus[device.host],
                            burns[{device.host, device.spec.id}]};
    for (const Description& description : descriptions()) {
      if (description.notes == nullptr) continue;
      for (const std::string& text : description.notes(source)) {
        if (!text.empty()) notes.push_back({device.host, device.spec.id, description.group, text});
      }
    }
  }
  return notes;
}

}  // namespace gpudyno
