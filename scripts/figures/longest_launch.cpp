// Times each launch of each variant of the matrix product, and prints the longest in seconds.
// Usage: longest_launch DEVICE SIZE...
#include <algorithm>
#include <cstdio>

#include "device/devices.hpp"
#include "machine/benchmarks/gemm/pieces.hpp"
#include "machine/benchmarks/gemm/variants.hpp"
#include "machine/benchmarks/gemm/workload.hpp"

using namespace gpudyno;
using namespace gpudyno::gemm;

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const auto host = open_device("cpu");
  const auto device = open_device(argv[1]);
  const auto queue = device->make_queue();
  Variants variants_of(*device, *queue);
  for (int i = 2; i < argc; ++i) {
    const Shape shape = Shape::parse("SIZE", argv[i]);
    for (const Type type : {Type::f32, Type::f64}) {
      const Workload work(*device, *queue, *host, type, shape, false);
      for (const std::string& variant : variants_of.variants(type)) {
        const Variant way = variants_of.way(variant, type);
        const Shape largest =
            find_pace(device->spec(), *queue, way.multiply, work.on_device()).piece;
        work.poison_output();
        std::vector<double> seconds;
        for_each_piece(shape, largest, [&](const Piece& piece) {
          seconds.push_back(
              queue->time([&] { way.multiply(work.on_device(), piece); }, Gate::open).value());
        });
        if (!work.check_on_device().right()) return 1;
        std::printf("%s %s %s %zu %g\n", argv[i], facts(type).name, variant.c_str(), seconds.size(),
                    std::ranges::max(seconds));
      }
    }
  }
}
