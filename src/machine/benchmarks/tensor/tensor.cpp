#include "core/rated.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/tensor/checked_gemm.hpp"

namespace gpudyno {
namespace {

constexpr const char* tensor_gemm_name = "tensor.gemm";

void measure_tensor_gemm(Bench& bench, Module& module, const GemmMeans& means) {
  const Spec& spec = bench.spec();
  CheckedGemm gemm(bench.device(), bench.queue(), module, means);
  Case one{.subject = gemm.subject(tensor_gemm_name),
           .metric = Metric::flops,
           .flops = gemm.flops(),
           .headline = Headline::yes,
           .follows_clock = true,
           .poison = [&] { bench.queue().fill(gemm.output(), 0xff); },
           .body = each_round([&] { gemm.multiply(); }),
           .check =
               [&](std::uint64_t) {
                 gemm.check();
                 if (gemm.take_wrong_rounds() == 0) return Check{.error = UlpError{}};
                 return Check{"a column's checksum differs from the host's"};
               }};
  const std::optional<TensorRate> rate = tensor_rate(spec, means.type);
  if (rate && spec.clock_hz) one.rated_limit = rate->most * spec.sms * *spec.clock_hz;
  // The power limit takes about a second to settle the clock. The default run sees the burst.
  const bool sustained = bench.series(tensor_gemm_name) && !bench.quick();
  bench.measure({one}, sustained ? Effort{.sample_seconds = 0.05, .budget_seconds = 2}
                                 : Effort{.warm_up_seconds = 0.01, .budget_seconds = 0.04});
}

void run_tensor(Bench& bench) {
  const auto module = load_tensor_kernels(bench.device());
  for (const std::string type : tensor_types) {
    if (!tensor_rate(bench.spec(), type)) continue;
    // Half the size on a GPU that is too full.
    for (std::uint32_t n = tensor_gemm_size(bench.spec());; n /= 2) {
      try {
        measure_tensor_gemm(bench, *module, library_gemm(bench.device(), bench.queue(), type, n));
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::failure) throw;
        if (error.kind() == Error::Kind::out_of_memory && n > 2048) continue;
        std::optional<GemmMeans> own;
        if (type == "f16" && error.kind() == Error::Kind::unavailable) {
          own = own_tensor_gemm(bench.device(), bench.queue(), *module);
        }
        if (own) measure_tensor_gemm(bench, *module, *own);
        bench.skip({tensor_gemm_name, "cublaslt", {{"type", type}}}, error.what());
      }
      break;
    }
  }
}

}  // namespace

Group tensor_group() {
  return {.name = "tensor",
          .headlines = {tensor_gemm_name},
          .run = run_tensor,
          .applies = [](const Spec& spec) { return spec.is_cuda(); }};
}

}  // namespace gpudyno
