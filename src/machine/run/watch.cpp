#include "machine/run/watch.hpp"

#include "result/codec.hpp"

namespace gpudyno {

Watch::Watch(std::vector<DeviceRecord>& devices) {
  for (DeviceRecord& device : devices) {
    if (!device.spec.is_cpu()) ask(device, Load::none);
  }
}

Reading Watch::update(DeviceRecord& device, Load load) {
  return device.sensors ? ask(device, load) : Reading();
}

Reading Watch::ask(DeviceRecord& device, Load load) {
  Reading reading;
  // A new worker would take our own load for another program's.
  if (failed_) return reading;
  const std::optional<Fault> fault = supervisor_.run(
      "watch", {{"device", encode(device.spec)}, {"load", load}}, [&](const Json& message) {
        device.sensors = decode<Sensors>(message.at("sensors"));
        reading = decode<Reading>(message.at("reading"));
      });
  failed_ = fault.has_value();
  if (fault && fault->kind != Fault::Kind::interrupt) {
    device.problems.push_back({"sensors-failed",
                               formatted("Reading its sensors failed: {}.", fault->cause),
                               "Look at nvidia-smi, and in dmesg for Xid errors."});
  }
  return reading;
}

Jobs watch_jobs() {
  const auto watches = std::make_shared<std::map<std::string, GpuWatch>>();
  const auto watch_job = [watches](const Json& request, const Tell& tell) {
    const auto spec = decode<Spec>(request.at("device"));
    if (!watches->contains(spec.id)) {
      const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
      if (!gpu) return;
      watches->try_emplace(spec.id, *gpu, spec.pci_address);
    }
    GpuWatch& watch = watches->at(spec.id);
    watch.set_load(request.at("load").get<Load>());
    tell({{"sensors", encode(watch.sensors())}, {"reading", encode(watch.take_reading())}});
  };
  return {{"watch", watch_job}};
}

}  // namespace gpudyno
