#include "machine/benchmarks/gemm/variants.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <span>

#include "core/units.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/gemm/pieces.hpp"
#include "machine/benchmarks/gemm/workload.hpp"
#include "support/devices.hpp"
#include "support/rationed_device.hpp"
#include "support/recorder.hpp"

namespace gpudyno::gemm {
namespace {

using testing::HasSubstr;

class Rungs : public OnEachDevice {
 protected:
  /// Every variant of the type, in pieces of this size. Returns what was wrong.
  std::string faults_in(Type type, const Shape& shape, const Shape& piece) {
    if (!variants_of) variants_of.emplace(*device, *queue);
    const Workload work(*device, *queue, *host, type, shape, false);
    std::string faults;
    for (const std::string& variant : variants_of->variants(type)) {
      try {
        const Variant way = variants_of->way(variant, type);
        work.poison_output();
        for_each_piece(shape, piece,
                       [&](const Piece& part) { way.multiply(work.on_device(), part); });
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::failure) throw;
        continue;
      }
      ++checked;
      const Check check = work.check_on_device();
      if (!check.right())
        faults += variant + " " + facts(type).name + " " + to_string(shape) + ": " + check.fault;
    }
    return faults;
  }

  static std::vector<Measurement> run(const Group& group, Device& on,
                                      const std::vector<Params>& sizes) {
    std::vector<std::string> all = group.headlines;
    all.insert(all.end(), group.extras.begin(), group.extras.end());
    Recorder recorder;
    Bench bench(on, {.benchmarks = all, .series = all, .quick = true, .sizes = sizes}, recorder);
    group.run(bench);
    return recorder.measurements;
  }

  std::unique_ptr<Device> host = open_device("cpu");
  std::optional<Variants> variants_of;
  int checked = 0;
};
GPUDYNO_ON_EACH_DEVICE(Rungs);

TEST_P(Rungs, AreRightForRaggedShapes) {
  const double most_flops = device->spec().gpu ? 1e12 : 1e7;
  for (const std::uint64_t m : {1, 17, 1000, 4097}) {
    for (const std::uint64_t n : {1, 17, 1000, 4097}) {
      for (const std::uint64_t k : {1, 17, 1000, 4097}) {
        const Shape shape{m, n, k};
        if (shape.flops() > most_flops || (!device->spec().gpu && m * n + m * k + n * k > 100'000))
          continue;
        for (const Type type : {Type::f32, Type::f64}) EXPECT_EQ(faults_in(type, shape, shape), "");
      }
    }
  }
  EXPECT_GE(checked, 40);
}

TEST_P(Rungs, AreRightForAnyShapeInAnyPieces) {
  const std::uint64_t longest = device->spec().gpu ? 2600 : 40;
  const auto between = [](std::uint64_t least, std::uint64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
  };
  EXPECT_TRUE(rc::check([&] {
    // Multiples of four take the kernels with wide copies.
    const std::uint64_t unit = *rc::gen::element(1, 4);
    const auto side = [&](std::uint64_t most) { return unit * between(1, most / unit); };
    const Shape shape{side(longest), side(longest), side(longest / 8 + 32)};
    const auto part = [&](std::uint64_t whole) {
      return unit * between(whole / unit / 2 + 1, 2 * whole / unit);
    };
    const Type type = *rc::gen::element(Type::f32, Type::f64, Type::f32, Type::f64, Type::tf32,
                                        Type::f16, Type::bf16);
    RC_ASSERT(faults_in(type, shape, {part(shape.m), part(shape.n), part(shape.k)}) == "");
  }));
  EXPECT_GT(checked, 20);
}

TEST_P(Rungs, TheGroupMeasuresEachAndSkipsWhatDoesNotFit) {
  RationedDevice small(*device);
  small.free = 8 * MiB;
  small.pinnable = 8 * MiB;
  std::vector<std::string> right;
  for (const Measurement& one :
       run(gemm_group(), small, {Shape{33, 65, 17}.params(), Shape::square(2000).params()})) {
    if (one.subject.integer("m") == 2000) {
      EXPECT_EQ(one.status, Status::skipped);
      EXPECT_THAT(one.reason, HasSubstr("has 8 MiB free"));
    } else if (one.status != Status::skipped && one.subject.text("type") == "f32") {
      EXPECT_EQ(one.flops, 2 * 33 * 65 * 17);
      EXPECT_GT(one.error.value().rms_ulp, 0) << one.reason;
      right.push_back(one.subject.benchmark + " " + one.subject.variant);
    }
  }
  const std::map<std::string, std::vector<std::string>> expected{
      {"cpu", {"gemm.multiply serial", "gemm.multiply vendor"}},
      {"cuda", {"gemm.multiply naive", "gemm.multiply tiled", "gemm.multiply tuned"}},
      {"opencl", {"gemm.multiply naive", "gemm.multiply tiled", "gemm.roundtrip tiled"}}};
  EXPECT_THAT(right, testing::IsSupersetOf(expected.at(GetParam())));
}

TEST_P(Rungs, TheHeadlineShrinksToFit) {
  RationedDevice small(*device);
  small.edited.rated.operations = {.f32 = 1e14, .f64 = 1e14};
  small.free = 16 * MiB;
  Recorder recorder;
  Bench bench(small, {.benchmarks = {"gemm.multiply"}, .quick = true}, recorder);
  gemm_group().run(bench);
  ASSERT_GE(recorder.measurements.size(), 2);
  const bool imitates_a_gpu = device->spec().is_opencl() && !device->spec().gpu;
  for (const Measurement& one : recorder.measurements) {
    EXPECT_LE(one.subject.integer("n"), imitates_a_gpu ? 200 : 500);
    EXPECT_THAT(one.reason, testing::Not(HasSubstr("free")));
  }
}

TEST_P(Rungs, TheOffloadGroupShrinksToFit) {
  RationedDevice small(*device);
  small.edited.largest_buffer_bytes = 4 * MiB;
  small.free = 60 * MiB;
  small.pinnable = MiB;
  std::map<std::string, int> counts;
  for (const Measurement& one : run(offload_group(), small, {})) {
    EXPECT_EQ(one.status, Status::ok) << to_string(one.subject) << one.reason;
    ++counts[one.subject.variant];
  }
  if (device->spec().is_cpu()) {
    EXPECT_EQ(counts["direct"], 6);
    EXPECT_EQ(counts["add"], 1 + std::ceil(std::log2(device->spec().threads)));
    EXPECT_EQ(counts["product"], counts["add"]);
  } else {
    EXPECT_EQ(counts, (std::map<std::string, int>{{"pageable", 6}, {"pinned", 4}}));
  }
}

class Spoiled : public testing::Test {
 protected:
  const Matrices& multiplied(Type type) {
    work.emplace(*cpu, *queue, *cpu, type, Shape{200, 150, 90}, false);
    redo({work->on_device().shape});
    EXPECT_EQ(work->check_on_host().fault, "");
    return work->on_device();
  }

  void redo(const Piece& piece) {
    const Matrices& matrices = work->on_device();
    Variants(*cpu, *queue).way("serial", matrices.type).multiply(matrices, piece);
  }

  std::unique_ptr<Device> cpu = open_device("cpu");
  std::unique_ptr<Queue> queue = cpu->make_queue();
  std::optional<Workload> work;
};

TEST_F(Spoiled, OneMissingTermOffTheGridIsFound) {
  multiplied(Type::f32);
  redo({.size = {1, 1, 89}, .row = 1, .column = 1});
  EXPECT_THAT(work->check_on_host().fault, HasSubstr("row 1 "));
}

TEST_F(Spoiled, SwappedNeighboursAndNansAreFound) {
  auto* c = multiplied(Type::f32).c.pointer<float>() + 2 * 150;
  std::swap(c[5], c[6]);
  EXPECT_THAT(work->check_on_host().fault, HasSubstr("row 2 "));
  std::swap(c[5], c[6]);
  c[1] = NAN;
  EXPECT_THAT(work->check_on_host().fault, HasSubstr("row 2 "));
}

TEST_F(Spoiled, InputsThatWentThroughALowerPrecisionAreFound) {
  const Matrices& in_f64 = multiplied(Type::f64);
  for (double& one : std::span(in_f64.a.pointer<double>(), 200 * 90))
    one = std::round(one * 0x1p24) / 0x1p24;
  redo({in_f64.shape});
  EXPECT_THAT(work->check_on_host().fault, HasSubstr("ULP off"));

  const Matrices& in_f32 = multiplied(Type::f32);
  for (float& one : std::span(in_f32.a.pointer<float>(), 200 * 90))
    one = std::round(one * 0x1p11F) / 0x1p11F;
  redo({in_f32.shape});
  EXPECT_THAT(work->check_on_host().fault, HasSubstr("ULP off"));
  EXPECT_EQ(Reference(Type::tf32, in_f32.shape, 1).check(in_f32.c).fault, "");
}

TEST(Pace, KeepsEveryLaunchShortOnAnyDevice) {
  EXPECT_TRUE(rc::check([] {
    const auto power = [](int least, int most) {
      return std::exp2(*rc::gen::resize(100, rc::gen::inRange(4 * least, 4 * most)) / 4.0);
    };
    const auto side = [&] { return static_cast<std::uint64_t>(power(0, 24)); };
    const Shape whole{side(), side(), side()};
    const double rate = power(28, 46);
    double longest = 0;
    // However fast the device, one sum takes its terms one after the other.
    const Pace pace = find_pace(whole, rate * 0.1, [&](const Shape& piece) {
      const double seconds = std::max(piece.flops() / rate, piece.k * 1e-6);
      longest = std::max(longest, seconds);
      return seconds;
    });
    RC_ASSERT(longest <= 0.1);
    RC_ASSERT(pace.piece == whole || longest >= 0.02);
  }));
}

TEST(Pace, ASlowFirstLaunchDoesNotCutAShortProduct) {
  bool loaded = false;
  const Pace pace = find_pace(Shape::square(4096), 0, [&](const Shape& piece) {
    return std::exchange(loaded, true) ? piece.flops() / 5e13 : 0.5;
  });
  EXPECT_EQ(pace.piece, Shape::square(4096));
}

}  // namespace
}  // namespace gpudyno::gemm
