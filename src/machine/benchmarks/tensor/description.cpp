#include "machine/benchmarks/description.hpp"

#include <algorithm>

#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

Traits tensor_traits(const Measurement& one) {
  // At its own clock an H100 does 70% or more, but under 50% in int8, and 20% with our own kernel.
  double share = one.subject.text("type") == "int8" ? 0.25 : 0.4;
  if (one.subject.variant != "cublaslt") share = 0.08;
  const auto n = static_cast<double>(one.subject.integer("n").value_or(0));
  return {.bound = n >= 4096 ? Bound::gemm : Bound::none,
          .sound_share = share,
          .tiles = n * n / (128 * 256),
          .noise = 0.1,
          .about_operations = true};
}

Sentences tensor_notes(const NoteSource& source) {
  const bool own = std::ranges::any_of(source.timed, [](const Measurement* one) {
    return one->subject.group() == "tensor" && one->subject.variant != "cublaslt";
  });
  if (!own) return {};
  return {"Without cuBLASLt the tensor cores' rate is that of our own kernel: a lower bound."};
}

std::string take_square_size(Params& params) {
  const auto size = params.extract("n");
  return size ? "size " + to_string(size.mapped()) : "";
}

}  // namespace

Description tensor_description() {
  return {.group = "tensor",
          .traits = tensor_traits,
          .notes = tensor_notes,
          .take_size = take_square_size};
}

}  // namespace gpudyno
