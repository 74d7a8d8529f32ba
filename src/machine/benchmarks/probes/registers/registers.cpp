#include "core/format.hpp"
#include "device/cuda/cuda.hpp"
#include "embedded/registers_image.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/probes/registers/streams.hpp"

namespace gpudyno {
namespace {

float register_input(u32 index) { return seeded_float(41, index % distinct_values); }

/// `end_of` gives the bits that a value adds to its thread's sum, from its input.
std::vector<u32> sums_of_values(u32 values, const std::function<u32(float)>& end_of) {
  std::vector<u32> sums(distinct_values);
  for (u32 input = 0; input < distinct_values; ++input) {
    const u32 end = end_of(register_input(input));
    for (u32 i = 0; i < values; ++i) {
      sums[(input + distinct_values - i % distinct_values) % distinct_values] += end;
    }
  }
  return sums;
}

/// How many instructions of each kind a step has: 0 or 1.
struct InstructionMix {
  const char* name;
  u32 fma;
  u32 multiply;
  u32 integer;

  [[nodiscard]] u32 end_of(float input, u64 steps) const {
    float product = input;
    u32 a = bits_of_float(input);
    u32 b = a;
    for (u64 step = 0; step < steps * multiply; ++step) product *= gentle_factor;
    for (u64 step = 0; step < steps * integer; step += 2) two_integer_steps(a, b);
    return bits_of_float(chaotic_steps(input, chaotic_addend, steps * fma)) +
           bits_of_float(product) + b;
  }
};

class RegisterProbe {
 public:
  explicit RegisterProbe(Bench& bench)
      : bench_(&bench),
        module_(bench.device().load({.cuda_image = embedded::registers_image()})),
        inputs_(bench.device().allocate(register_inputs * sizeof(float))),
        ends_(word_a_thread(bench, whole_waves(bench.spec()))) {
    std::vector<float> inputs(register_inputs);
    for (u32 i = 0; i < register_inputs; ++i) inputs[i] = register_input(i);
    bench.queue().upload(inputs_.span(), inputs.data());
    bench.queue().finish();
  }

  Case live_case(const std::string& variant, u32 values) {
    const auto kernel = module_->kernel(formatted("{}_{}", variant, values));
    Case live = values_case({"registers.live", variant, {{"values", i64{values}}}}, kernel,
                            whole_waves(bench_->spec()), values);
    const KernelFootprint taken = footprint_of(bench_->device(), *kernel, 256);
    live.resources = {taken.registers, static_cast<u64>(taken.local_bytes), taken.occupancy};
    return live;
  }

  /// One block a unit, so that the block's warps are all that the unit has.
  Case flight_case(u32 warps, u32 values) {
    return values_case(
        {"registers.flight", formatted("{}-in-flight", values), {{"warps", i64{warps}}}},
        module_->kernel(formatted("free_{}", values)),
        Geometry::linear(bench_->spec().sms, 32 * warps), values);
  }

  Case mix_case(const InstructionMix& mix) {
    const auto expected = [mix](u64 rounds) {
      return sums_of_values(mixed_values,
                            [&](float input) { return mix.end_of(input, rounds * mixed_steps); });
    };
    return chain_case(
        *bench_, ends_.span(),
        {.subject = {"registers.issue", "chains", {{"instructions", mix.name}}},
         .kernel = module_->kernel(formatted("mix_{}{}{}", mix.fma, mix.multiply, mix.integer)),
         .geometry = whole_waves(bench_->spec()),
         .more_arguments = {inputs_.span()},
         .operations = (mix.fma + mix.multiply + mix.integer) * mixed_values * mixed_steps,
         .expected = expected});
  }

 private:
  Case values_case(Subject subject, std::shared_ptr<Kernel> kernel, const Geometry& geometry,
                   u32 values) {
    const auto expected = [values](u64 rounds) {
      return sums_of_values(values, [&](float input) {
        return bits_of_float(
            chaotic_steps(input, chaotic_addend, rounds * steps_of_values(values)));
      });
    };
    Case chains = chain_case(*bench_, ends_.span(),
                             {std::move(subject),
                              std::move(kernel),
                              geometry,
                              {inputs_.span()},
                              2 * values * steps_of_values(values),
                              expected});
    chains.rated_limit = bench_->spec().rated.operations.f32;
    return chains;
  }

  Bench* bench_;
  std::unique_ptr<Module> module_;
  Buffer inputs_;
  Buffer ends_;
};

void run_registers(Bench& bench) {
  RegisterProbe probe(bench);
  for (const u32 values : {8, 48, 72, 112, 224, 288}) {
    if (!bench.wants("registers.live")) break;
    bench.measure({probe.live_case("free", values), probe.live_case("capped", values)});
  }
  for (const u32 warps : {4, 8, 16, 32}) {
    if (!bench.wants("registers.flight")) break;
    bench.measure({probe.flight_case(warps, 1), probe.flight_case(warps, 2),
                   probe.flight_case(warps, 4), probe.flight_case(warps, 8)});
  }
  if (!bench.wants("registers.issue")) return;
  bench.measure({probe.mix_case({"fma", 1, 0, 0}), probe.mix_case({"multiply", 0, 1, 0}),
                 probe.mix_case({"integer", 0, 0, 1}), probe.mix_case({"fma+multiply", 1, 1, 0}),
                 probe.mix_case({"fma+integer", 1, 0, 1})});
}

}  // namespace

Group registers_group() {
  return {.name = "registers",
          .extras = {"registers.live", "registers.flight", "registers.issue"},
          .run = run_registers,
          .applies = [](const Spec& spec) { return spec.is_cuda(); }};
}

}  // namespace gpudyno
