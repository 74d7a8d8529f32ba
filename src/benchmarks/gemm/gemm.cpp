#include "benchmarks/gemm/gemm.hpp"

#include <cstring>

#include "benchmarks/gemm/ladder.hpp"
#include "benchmarks/gemm/pieces.hpp"
#include "benchmarks/gemm/workload.hpp"
#include "core/format.hpp"
#include "core/units.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"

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

/// The largest that takes some milliseconds. It depends on the device alone.
Shape headline_shape(const Spec& spec, Type type) {
  const double peak = fma_peak(spec, type).value_or(spec.card ? 2e11 : 2e10);
  for (const std::uint64_t order : {4096, 2000, 1500, 1000}) {
    if (Shape::square(order).flops() <= 0.007 * peak) return Shape::square(order);
  }
  return Shape::square(500);
}

std::vector<Shape> swept_shapes(const Bench& bench) {
  std::vector<Shape> shapes;
  for (const Params& size : bench.sizes()) shapes.push_back(Shape::of(size).value());
  if (!shapes.empty()) return shapes;
  for (const std::uint64_t order : {100, 300, 500, 800, 1000, 3000, 4096}) {
    shapes.push_back(Shape::square(order));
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

class Products {
 public:
  explicit Products(Bench& bench)
      : bench_(&bench), ladder_(bench.device(), bench.queue()), host_(open_device("cpu")) {}

  void measure_headline(Type type) {
    const Shape shape = headline_shape(bench_->spec(), type);
    const std::string obstacle = obstacle_to([&] {
      const Rung rung = ladder_.top(type);
      const Workload workload(bench_->device(), bench_->queue(), *host_, type, shape, false);
      Case one = multiply_case(rung, workload);
      one.headline = Headline::yes;
      one.energy = false;
      bench_->measure({one});
    });
    if (obstacle.empty()) return;
    // Unlike a plain skip, this stays on the first screen.
    bench_->measure(
        {{.subject = subject_of(multiply_name, ladder_.variants(type).back(), type, shape),
          .metric = Metric::flops,
          .headline = Headline::yes,
          .prepare = [&] { throw Error(Error::Kind::unavailable, obstacle); }}});
  }

  void measure_ladder(Type type, const Shape& shape) {
    const std::vector<std::string> variants = wanted_variants(type);
    if (variants.empty()) return;
    const bool roundtrip = !bench_->spec().is_cpu();
    std::optional<Workload> workload;
    const auto allocate = [&](bool pinned) {
      return obstacle_to([&] {
        workload.emplace(bench_->device(), bench_->queue(), *host_, type, shape, pinned);
      });
    };
    // A small allowance of pinned memory costs only the round trip.
    std::string no_roundtrip = roundtrip ? allocate(true) : "";
    const std::string no_room = workload ? "" : allocate(false);

    std::vector<Case> rivals;
    for (const std::string& variant : variants) {
      const auto add = [&] {
        rivals.push_back(multiply_case(ladder_.rung(variant, type), *workload));
      };
      const std::string obstacle = workload ? obstacle_to(add) : no_room;
      if (!obstacle.empty())
        bench_->skip(subject_of(multiply_name, variant, type, shape), obstacle);
      // The library's threads would fall asleep during each of its slow turns.
      if (variant == "serial") bench_->measure(std::exchange(rivals, {}));
    }
    bench_->measure(rivals);

    if (!roundtrip) return;
    if (no_roundtrip.empty()) {
      no_roundtrip =
          obstacle_to([&] { bench_->measure({roundtrip_case(ladder_.top(type), *workload)}); });
    }
    if (no_roundtrip.empty()) return;
    bench_->skip(subject_of(roundtrip_name, variants.back(), type, shape), no_roundtrip);
  }

 private:
  /// The round trip alone needs only the rung that it carries.
  std::vector<std::string> wanted_variants(Type type) {
    std::vector<std::string> all = ladder_.variants(type);
    if (all.empty() || bench_->wants(multiply_name)) return all;
    std::string top = all.back();
    obstacle_to([&] { top = ladder_.top(type).variant; });
    return {top};
  }

  /// For one product. Measuring it takes a dozen.
  [[nodiscard]] double patience_seconds(const std::string& variant) const {
    if (variant == "serial") return bench_->quick() ? 0.2 : 2;
    if (!bench_->sizes().empty()) return 30;
    return bench_->quick() ? 0.5 : 5;
  }

  [[nodiscard]] Case multiply_case(const Rung& rung, const Workload& workload) const {
    const Spec& spec = bench_->spec();
    const Matrices& matrices = workload.on_device();
    const double patience = patience_seconds(rung.variant);
    // Found as part of the case, so that a fault on the way is charged to it.
    const auto piece = std::make_shared<std::optional<Shape>>();
    const auto find_piece = [=, &spec, &matrices, &queue = bench_->queue()] {
      if (*piece) return;
      const Pace pace = find_pace(spec, queue, rung.multiply, matrices);
      if (pace.whole_seconds > patience) {
        throw Error(Error::Kind::unsupported,
                    formatted("one {} product would take more than {} s", rung.variant, patience));
      }
      // No watchdog minds the CPU, and pieces would flatter the three loops by blocking them.
      *piece = spec.is_cpu() ? matrices.shape : pace.piece;
    };
    const auto multiply = [=, &matrices] {
      for_each_piece(matrices.shape, piece->value(),
                     [&](const Piece& part) { rung.multiply(matrices, part); });
    };
    return {.subject = subject_of(multiply_name, rung.variant, matrices.type, matrices.shape),
            .metric = Metric::flops,
            .flops = 2 * matrices.shape.m * matrices.shape.n * matrices.shape.k,
            .rated_limit = rated_for(spec, rung.variant, matrices.type),
            .yardstick = rung.variant == "vendor",
            .energy = !bench_->quick(),
            .library = rung.library,
            .poison = [&workload] { workload.poison_output(); },
            .prepare = find_piece,
            .body = each_round(multiply),
            .check = [&workload](std::uint64_t) { return workload.check_on_device(); },
            .max_rounds = rung.variant == "serial" && matrices.shape.flops() > 1e7 ? 1U : 128U,
            .deadline_seconds = 30 + 10 * patience};
  }

  /// From pinned host memory to pinned host memory, one step after the other.
  [[nodiscard]] Case roundtrip_case(const Rung& rung, const Workload& workload) const {
    Queue& queue = bench_->queue();
    Case one = multiply_case(rung, workload);
    one.subject.benchmark = roundtrip_name;
    one.rated_limit.reset();
    one.energy = false;
    one.clock = Clock::host;
    one.poison = [&queue, &workload] {
      const Matrices& there = workload.on_device();
      for (const Span matrix : {there.a, there.b, there.c}) queue.fill(matrix, 0xff);
      std::memset(workload.on_host().c.pointer(), 0xff, there.c.bytes);
    };
    one.body = each_round([&queue, &workload, multiply = one.body] {
      workload.upload_inputs();
      multiply(1);
      workload.download_output();
      queue.finish();
    });
    one.check = [&workload](std::uint64_t) { return workload.check_on_host(); };
    return one;
  }

  Bench* bench_;
  Ladder ladder_;
  std::unique_ptr<Device> host_;
};

void run_gemm(Bench& bench) {
  Products products(bench);
  if (!bench.sweeps(multiply_name) && !bench.sweeps(roundtrip_name)) {
    for (const Type type : {Type::f32, Type::f64}) products.measure_headline(type);
    return;
  }
  for (const Type type : {Type::f32, Type::f64, Type::tf32, Type::f16, Type::bf16}) {
    for (const Shape& shape : swept_shapes(bench)) products.measure_ladder(type, shape);
  }
}

}  // namespace
}  // namespace gemm

Group gemm_group() {
  return {.name = "gemm",
          .headlines = {gemm::multiply_name},
          .extras = {gemm::roundtrip_name},
          .run = gemm::run_gemm};
}

void require_room_for_products(const std::vector<Params>& sizes, const std::vector<Spec>& devices) {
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

}  // namespace gpudyno
