#include "machine/benchmarks/description.hpp"

#include "machine/benchmarks/groups.hpp"

namespace gpudyno {

std::vector<Description>& descriptions() {
  static std::vector<Description> all{
      memory_description(),        arithmetic_description(), transfer_description(),
      powerspectrum_description(), spectrum_description(),   gemm_description(),
      offload_description(),       cores_description(),      hybrid_description(),
      access_description(),        atomics_description(),    warp_description(),
      registers_description(),     precision_description(),  burn_description(),
      tensor_description(),        collective_description(),
  };
  return all;
}

const Description& description_of(const Subject& subject) {
  static const Description plain;
  const std::string_view name = subject.benchmark;
  const std::string_view group = name.substr(0, name.find('.'));
  for (const Description& one : descriptions()) {
    if (one.group == group) return one;
  }
  return plain;
}

Traits traits_of(const Measurement& one) {
  const Description& description = description_of(one.subject);
  return description.traits == nullptr ? Traits() : description.traits(one);
}

bool is_about_operations(const Measurement& one) { return traits_of(one).about_operations; }

std::optional<double> measured_roof(const Measurements& measured, const std::string& type) {
  std::optional<double> best;
  for (const Measurement* one : measured) {
    if (one->seconds && one->subject.text("type") == type && traits_of(*one).roof) {
      keep_highest<double>(best, one->figure());
    }
  }
  return best;
}

}  // namespace gpudyno
