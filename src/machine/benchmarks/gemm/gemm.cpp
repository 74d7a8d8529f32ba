#include <cstring>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/gemm/pieces.hpp"
#include "machine/benchmarks/gemm/variants.hpp"
#include "machine/benchmarks/gemm/workload.hpp"

namespace gpudyno {
namespace gemm {
namespace {

constexpr const char* multiply_name = "gemm.multiply";
constexpr const char* roundtrip_name = "gemm.roundtrip";

Subject subject_of(const char* benchmark, const std::string& variant, Type type,
                   const Shape& shape) {
  Subject subject{benchmark, variant, shape.params()};
  subject.params["type"] = facts(type).name;
  return subject;
}

std::optional<double> fma_peak(const Spec& spec, Type type) {
  return type == Type::f64 ? spec.rated.operations.f64 : spec.rated.operations.f32;
}

std::optional<double> rated_for(const Spec& spec, const std::string& variant, Type type) {
  if (variant == "serial" || (type != Type::f32 && type != Type::f64)) return std::nullopt;
  const std::optional<double> peak = fma_peak(spec, type);
  const bool on_tensor_cores = type == Type::f64 && has_wide_tensor_cores(spec) &&
                               (variant == "tuned" || variant == "vendor");
  if (!on_tensor_cores || !peak) return peak;
  const bool doubled = spec.architecture == "sm_80" || spec.architecture == "sm_90";
  return doubled ? std::optional(2 * *peak) : std::nullopt;
}

/// The largest that takes some milliseconds. It depends on the device alone, unless that is so
/// full that the matrices would leave the vendor's library too little.
Shape headline_shape(Device& device, Type type) {
  const Spec& spec = device.spec();
  // A CPU only imitates the tiled kernel's barriers: a small one does under 1 GFLOP/s.
  if (spec.is_opencl() && !spec.gpu) return Shape::square(200);
  const double peak = fma_peak(spec, type).value_or(spec.gpu ? 2e11 : 2e10);
  for (const std::uint64_t size : {4096, 2000, 1500, 1000}) {
    const Shape shape = Shape::square(size);
    if (shape.flops() <= 0.007 * peak && 2 * bytes_of(type, shape) <= device.free_bytes())
      return shape;
  }
  return Shape::square(500);
}

std::vector<Shape> swept_shapes(const Bench& bench) {
  std::vector<Shape> shapes;
  for (const Params& size : bench.sizes()) shapes.push_back(Shape::of(size).value());
  if (!shapes.empty()) return shapes;
  for (const std::uint64_t size : {100, 300, 500, 800, 1000, 3000, 4096}) {
    shapes.push_back(Shape::square(size));
  }
  for (std::uint64_t n = 400; n <= 2400; n += 400) shapes.push_back({n, 2 * n, n});
  return shapes;
}

/// Runs `attempt`. Returns why the machine cannot do that, or nothing.
std::string obstacle_to(const std::function<void()>& attempt) {
  try {
    attempt();
    return "";
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::failure || error.kind() == Error::Kind::input) throw;
    return error.what();
  }
}

/// One GEMM, which variants share. Its matrices are made when a case first asks, so that a lack of
/// memory skips that case, and large ones have its deadline.
struct Gemm {
  Bench* bench;
  Device* host;
  Type type;
  Shape shape;
  bool wants_pinned;
  std::string why_not_pinned;
  std::optional<Workload> made;

  const Workload& workload() {
    const auto make = [&](bool pinned) {
      made.emplace(bench->device(), bench->queue(), *host, type, shape, pinned);
    };
    // A small allowance of pinned memory costs only the round trip.
    if (!made && wants_pinned) why_not_pinned = obstacle_to([&] { make(true); });
    if (!made) make(false);
    return made.value();
  }
};

/// For one GEMM. Measuring it takes a dozen.
double patience_seconds(const Bench& bench, const std::string& variant) {
  if (variant == "serial") return bench.quick() ? 0.2 : 2;
  if (!bench.sizes().empty()) return 30;
  return bench.quick() ? 0.5 : 5;
}

Case multiply_case(const Variant& way, Gemm& work) {
  const Bench& bench = *work.bench;
  const Shape shape = work.shape;
  const double patience = patience_seconds(bench, way.variant);
  const auto piece = std::make_shared<std::optional<Shape>>();
  const auto find_piece = [=, &bench, &work] {
    if (*piece) return;
    const Pace pace =
        find_pace(bench.spec(), bench.queue(), way.multiply, work.workload().on_device());
    if (pace.whole_seconds > patience) {
      throw Error(Error::Kind::unsupported,
                  formatted("one {} GEMM would take more than {} s", way.variant, patience));
    }
    // No watchdog minds the CPU, and pieces would flatter the three loops by blocking them.
    *piece = bench.spec().is_cpu() ? shape : pace.piece;
  };
  const auto multiply = [=, &work] {
    for_each_piece(shape, piece->value(),
                   [&](const Piece& part) { way.multiply(work.workload().on_device(), part); });
  };
  constexpr double slowest_set_up_bytes_per_second = 1e8;
  return {.subject = subject_of(multiply_name, way.variant, work.type, shape),
          .metric = Metric::flops,
          .flops = 2 * shape.m * shape.n * shape.k,
          .rated_limit = rated_for(bench.spec(), way.variant, work.type),
          .yardstick = way.variant == "vendor",
          .energy = !bench.quick(),
          .library = way.library,
          .poison = [&work] { work.workload().poison_output(); },
          .prepare = find_piece,
          .body = each_round(multiply),
          .check = [&work](std::uint64_t) { return work.workload().check_on_device(); },
          .max_rounds = way.variant == "serial" && shape.flops() > 1e7 ? 1U : 128U,
          .deadline_seconds =
              30 + 5 * patience + bytes_of(work.type, shape) / slowest_set_up_bytes_per_second};
}

/// From pinned host memory to pinned host memory, one step after the other.
Case roundtrip_case(const Variant& way, Gemm& work) {
  Queue& queue = work.bench->queue();
  Case one = multiply_case(way, work);
  one.subject.benchmark = roundtrip_name;
  one.rated_limit.reset();
  one.energy = false;
  one.clock = Clock::host;
  one.prepare = [&work, find_piece = one.prepare] {
    find_piece();
    if (!work.why_not_pinned.empty()) throw Error(Error::Kind::out_of_memory, work.why_not_pinned);
  };
  one.poison = [&queue, &work] {
    const Matrices& there = work.workload().on_device();
    for (const Span matrix : {there.a, there.b, there.c}) queue.fill(matrix, 0xff);
    std::memset(work.workload().on_host().c.pointer(), 0xff, there.c.bytes);
  };
  one.body = each_round([&queue, &work, multiply = one.body] {
    work.workload().upload_inputs();
    multiply(1);
    work.workload().download_output();
    queue.finish();
  });
  one.check = [&work](std::uint64_t) { return work.workload().check_on_host(); };
  return one;
}

/// A variant that cannot be had becomes one that says why, so that its case is skipped.
Variant or_its_absence(const std::string& variant, const std::function<Variant()>& load) {
  Variant way;
  const std::string obstacle = obstacle_to([&] { way = load(); });
  if (obstacle.empty()) return way;
  return {variant, [obstacle](const Matrices&, const Piece&) {
            throw Error(Error::Kind::unavailable, obstacle);
          }};
}

Variant best_variant(Variants& variants_of, Type type) {
  return or_its_absence(variants_of.variants(type).back(), [&] { return variants_of.top(type); });
}

void measure_headline(Variants& variants_of, Gemm work) {
  Case one = multiply_case(best_variant(variants_of, work.type), work);
  one.headline = Headline::yes;
  one.energy = false;
  work.bench->measure({one});
  if (!work.bench->spec().is_cpu()) return;

  // A small GEMM runs far below that rate, and `offload` looks for the break-even near here.
  Gemm small{work.bench, work.host, work.type, Shape::square(100), false};
  Case brief = multiply_case(best_variant(variants_of, small.type), small);
  brief.energy = false;
  brief.max_rounds = 2;
  work.bench->measure({brief});
}

void measure_variants(Variants& variants_of, Gemm work) {
  Bench& bench = *work.bench;
  const Variant top = best_variant(variants_of, work.type);
  std::vector<Case> variants;
  for (const std::string& variant : variants_of.variants(work.type)) {
    // The round trip alone needs only the variant that it carries.
    if (!bench.wants(multiply_name) && variant != top.variant) continue;
    variants.push_back(multiply_case(
        or_its_absence(variant, [&] { return variants_of.way(variant, work.type); }), work));
    // The library's threads would fall asleep during each of its slow turns.
    if (variant == "serial") bench.measure(std::exchange(variants, {}));
  }
  bench.measure(variants);
  if (work.wants_pinned) bench.measure({roundtrip_case(top, work)});
}

void run_gemm(Bench& bench) {
  Variants variants_of(bench.device(), bench.queue());
  const auto host = open_device("cpu");
  if (!bench.series(multiply_name) && !bench.series(roundtrip_name)) {
    for (const Type type : {Type::f32, Type::f64}) {
      measure_headline(variants_of,
                       {&bench, host.get(), type, headline_shape(bench.device(), type), false});
    }
    return;
  }
  for (const Type type : {Type::f32, Type::f64, Type::tf32, Type::f16, Type::bf16}) {
    if (variants_of.variants(type).empty()) continue;
    for (const Shape& shape : swept_shapes(bench)) {
      measure_variants(variants_of, {&bench, host.get(), type, shape, !bench.spec().is_cpu()});
    }
  }
}

}  // namespace
}  // namespace gemm

namespace {

void require_room_for_gemms(const std::vector<Params>& sizes, const std::vector<Spec>& devices) {
  for (const Params& size : sizes) {
    const gemm::Shape shape = gemm::Shape::of(size).value();
    const double bytes = gemm::bytes_of(gemm::Type::f32, shape);
    for (const Spec& spec : devices) {
      if (spec.memory_bytes == 0 || bytes <= spec.memory_bytes) continue;
      throw Error(Error::Kind::input,
                  formatted("--size {} is too large for memory: its matrices take {} in f32, and "
                            "{} has {}",
                            to_string(shape), format_bytes(bytes), spec.id,
                            format_bytes(spec.memory_bytes)));
    }
  }
}

}  // namespace

Group gemm_group() {
  return {.name = "gemm",
          .headlines = {gemm::multiply_name},
          .extras = {gemm::roundtrip_name},
          .run = gemm::run_gemm,
          .require_room = require_room_for_gemms,
          .shared = {gemm::roundtrip_name}};
}

}  // namespace gpudyno
