#include "machine/burn/jobs.hpp"

#include <sys/resource.h>

#include "device/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "result/codec.hpp"

namespace gpudyno {

void fields(auto& visit, BurnPlan& plan) {
  visit("gemm", plan.gemm);
  visit("round_flops", plan.round_flops);
  visit("step_bytes", plan.step_bytes);
  visit("memory_bytes", plan.memory_bytes);
}

void fields(auto& visit, Interlude& interlude) {
  visit("subject", interlude.subject);
  visit("flops", interlude.flops);
  visit("seconds", interlude.seconds);
  visit("fault", interlude.fault);
  visit("remark", interlude.remark);
}

void fields(auto& visit, Batch& batch) {
  visit("interludes", batch.interludes);
  visit("interlude_seconds", batch.interlude_seconds);
  visit("rounds", batch.rounds);
  visit("seconds", batch.seconds);
  visit("wrong_rounds", batch.wrong_rounds);
  visit("step_seconds", batch.step_seconds);
  visit("memory_passes", batch.memory_passes);
  visit("wrong_byte", batch.wrong_byte);
}

namespace {

constexpr double batch_deadline_seconds = 30;

struct PreparedBurn {
  std::unique_ptr<Device> device;
  std::optional<CpuBinding> binding;
  std::optional<Burner> burner;
};

}  // namespace

std::optional<Fault> prepare_burn_in_worker(Supervisor& supervisor, const Spec& device,
                                            double memory_share, BurnPlan& plan) {
  return supervisor.run("prepare-burn", {{"device", encode(device)}, {"memory", memory_share}},
                        [&](const Json& message) { plan = decode<BurnPlan>(message); });
}

std::optional<Fault> burn_in_worker(Supervisor& supervisor, double seconds, Plant plant,
                                    const std::function<void(const Batch&)>& hear) {
  return supervisor.run("burn", {{"seconds", seconds}, {"plant", plant}},
                        [&](const Json& message) { hear(decode<Batch>(message.at("batch"))); });
}

Jobs burn_jobs() {
  const auto prepared = std::make_shared<PreparedBurn>();
  const auto prepare_job = [prepared](const Json& request, const Tell& tell) {
    const auto spec = decode<Spec>(request.at("device"));
    // The threads that feed the GPUs must not wait behind those that burn the CPU.
    if (!spec.gpu) setpriority(PRIO_PROCESS, 0, 19);
    prepared->device = open_device(spec);
    if (prepared->device->spec().is_cpu()) prepared->binding.emplace();
    const Burner& burner =
        prepared->burner.emplace(*prepared->device, request.at("memory").get<double>());
    tell(encode(BurnPlan{burner.gemm().subject("burn.multiply"), burner.gemm().flops(),
                         burner.patterns().step_bytes(), burner.patterns().bytes()}));
  };
  const auto burn_job = [prepared](const Json& request, const Tell& tell) {
    double left = request.at("seconds");
    for (int count = 0; left > 0 || count < fewest_samples; ++count) {
      const Plant plant = count == 2 ? request.at("plant").get<Plant>() : Plant::nowhere;
      const Batch batch = prepared->burner.value().burn(plant);
      tell({{"batch", encode(batch)}, {"deadline", batch_deadline_seconds}});
      left -= batch.seconds + batch.interlude_seconds;
    }
  };
  return {{"prepare-burn", prepare_job}, {"burn", burn_job}};
}

}  // namespace gpudyno
