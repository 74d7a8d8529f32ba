#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"
#include "embedded/precision_image.hpp"
#include "embedded/precision_source.hpp"
#include "machine/benchmarks/arithmetic/reference.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/probes/precision/long_runs.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

/// The words of a prime number of chaotic chains, after `steps` steps.
template <typename Real>
std::vector<u32> intensity_pattern(u32 steps) {
  std::vector<Real> values(1021);
  for (u32 i = 0; i < values.size(); ++i) values[i] = seeded_float(53, i);
  for (u32 step = 0; step < steps; ++step) {
    for (Real& x : values) x = chaotic_step(x, Real{-1.9F});
  }
  std::vector<u32> words(values.size() * sizeof(Real) / sizeof(u32));
  std::memcpy(words.data(), values.data(), words.size() * sizeof(u32));
  return words;
}

class PrecisionProbe {
 public:
  explicit PrecisionProbe(Bench& bench)
      : bench_(&bench),
        queue_(&bench.queue()),
        module_(bench.device().load({embedded::precision_source(), embedded::precision_image()})),
        scratch_(bench.device().allocate(16 * KiB)),
        found_(bench.device().allocate(sizeof(u32))) {}

  /// A round is one MiB of the array, so that the protocol sizes the launch by time.
  template <typename Real>
  void measure_intensity(const std::string& type, std::optional<double> rated) {
    const auto kernel = kernel_or_skip("intensity_" + type, {"precision.intensity", type});
    if (!kernel) return;
    const std::vector<Buffer> arrays = allocate_arrays(bench_->device(), 2);
    const Span in = arrays[0].span();
    const Span out = arrays[1].span();
    fill_with(in, intensity_pattern<Real>(0));
    const std::optional<double> memory = bench_->spec().rated.memory;
    for (u32 steps = sizeof(Real) / 4; steps <= 128 * sizeof(Real); steps *= 2) {
      const double intensity = static_cast<double>(steps) / sizeof(Real);
      const auto run = [&](u64 rounds) {
        queue_->launch(*kernel, Geometry::linear(rounds * MiB / (64 * 256), 256),
                       {out, in, Real{-1.9F}, steps});
      };
      const auto check = [&](u64 rounds) {
        return compare_with(out.first(rounds * MiB), intensity_pattern<Real>(steps));
      };
      Case point{.subject = {"precision.intensity", type, {{"operations_a_byte", intensity}}},
                 .metric = Metric::flops,
                 .bytes = 2 * MiB,
                 .flops = 2 * MiB / sizeof(Real) * steps,
                 .poison = [&] { bench_->data().poison(out); },
                 .body = run,
                 .check = check,
                 .max_rounds = in.bytes / MiB};
      if (rated && memory) point.rated_limit = std::min(*rated, *memory * intensity);
      bench_->measure({point});
    }
  }

  /// Every thread must end on the very bits that its method gives on the host.
  void measure_long(Calculation calculation, const std::string& name, u64 steps) {
    constexpr u64 steps_a_launch = 16384;
    const Spec& spec = bench_->spec();
    const Geometry geometry = Geometry::linear(std::size_t{spec.gpu ? 4U : 1U} * spec.sms, 256);
    const Buffer starts = bench_->device().allocate(threads_of(geometry) * 4 * sizeof(u32));
    const Buffer states = bench_->device().allocate(starts.bytes());
    const Buffer terms = bench_->device().allocate(sum_terms().size() * sizeof(float));
    queue_->upload(terms.span(), sum_terms().data());
    const bool sums = calculation == Calculation::sum;
    std::vector<Argument> arguments{states.span(),
                                    static_cast<u32>(std::min(steps, steps_a_launch))};
    if (sums) arguments.emplace_back(terms.span());

    for (const auto& [variant, method] : methods) {
      const Subject subject{"precision." + name, variant, {{"steps", static_cast<i64>(steps)}}};
      const auto kernel = kernel_or_skip(name + "_" + method, subject);
      if (!kernel) continue;
      const LongRun expected = long_run(calculation, method, steps);
      fill_with(starts.span(), expected.starts);
      const auto run = [&](u64) {
        for (u64 done = 0; done < steps; done += steps_a_launch) {
          queue_->launch(*kernel, geometry, arguments);
        }
      };
      const auto check = [&](u64) {
        const Check same = compare_with(states.span(), expected.ends);
        return same.right() ? Check{.error = expected.error} : same;
      };
      bench_->measure({{.subject = subject,
                        .metric = Metric::flops,
                        .flops = threads_of(geometry) * steps * (sums ? 1 : 4),
                        .poison = [&] { bench_->data().poison(states.span()); },
                        .prepare = [&] { queue_->copy(states.span(), starts.span()); },
                        .body = run,
                        .check = check,
                        .max_rounds = 1}});
    }
  }

 private:
  static constexpr std::array<std::pair<const char*, const char*>, 5> methods{{
      {"f32", "plain"},
      {"compensated", "compensated"},
      {"paired", "paired"},
      {"mixed", "mixed"},
      {"f64", "double"},
  }};

  std::shared_ptr<Kernel> kernel_or_skip(const std::string& name, const Subject& subject) {
    try {
      return module_->kernel(name);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unsupported) throw;
      bench_->skip(subject, "this device has no f64");
      return nullptr;
    }
  }

  void with_pattern(const char* kernel, Span words, const std::vector<u32>& pattern,
                    const std::vector<Argument>& more) {
    const Span uploaded = scratch_.span().first(pattern.size() * sizeof(u32));
    queue_->upload(uploaded, pattern.data());
    std::vector<Argument> arguments{words, uploaded, static_cast<u32>(pattern.size())};
    arguments.insert(arguments.end(), more.begin(), more.end());
    queue_->launch(*module_->kernel(kernel), Geometry::linear(words.bytes / sizeof(u32) / 256, 256),
                   arguments);
    queue_->finish();
  }

  void fill_with(Span words, const std::vector<u32>& pattern) {
    with_pattern("repeat_pattern", words, pattern, {});
  }

  Check compare_with(Span words, const std::vector<u32>& pattern) {
    queue_->fill(found_.span(), 0);
    with_pattern("find_difference", words, pattern, {found_.span()});
    const u32 found = read_back<u32>(*queue_, found_.span()).front();
    if (found == 0) return {.error = UlpError{}};
    return {.fault = formatted("word {} differs from the host's", found - 1)};
  }

  Bench* bench_;
  Queue* queue_;
  std::unique_ptr<Module> module_;
  Buffer scratch_;
  Buffer found_;
};

void run_precision(Bench& bench) {
  PrecisionProbe probe(bench);
  if (bench.wants("precision.intensity")) {
    const ByType& rated = bench.spec().rated.operations;
    probe.measure_intensity<float>("f32", rated.f32);
    probe.measure_intensity<double>("f64", rated.f64);
  }
  const u64 most_steps = u64{1} << ((bench.spec().gpu ? 20 : 17) - (bench.quick() ? 3 : 0));
  for (u64 steps = 2048; steps <= most_steps; steps *= 8) {
    if (bench.wants("precision.sum")) probe.measure_long(Calculation::sum, "sum", steps);
    if (bench.wants("precision.stepping"))
      probe.measure_long(Calculation::stepping, "stepping", steps);
  }
}

}  // namespace

Group precision_group() {
  return {.name = "precision",
          .extras = {"precision.intensity", "precision.sum", "precision.stepping"},
          .run = run_precision,
          .applies = [](const Spec& spec) { return !spec.is_cpu(); }};
}

}  // namespace gpudyno
