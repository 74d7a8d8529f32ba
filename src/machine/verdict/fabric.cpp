#include "machine/verdict/fabric.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "machine/benchmarks/description.hpp"

namespace gpudyno {
namespace {

void keep_faster(const Measurement*& kept, const Measurement* other) {
  if (other != nullptr && (kept == nullptr || other->figure() > kept->figure())) kept = other;
}

}  // namespace

Fabric::Fabric(const std::vector<Evidence>& devices, Gpus places)
    : devices_(&devices), places_(std::move(places)), copies_(size() * size()) {
  std::map<std::string, std::size_t> numbers;
  for (std::size_t i = 0; i < size(); ++i) numbers[gpu(i).spec().id] = i;
  std::vector<bool> took_part(size());
  for (std::size_t from = 0; from < size(); ++from) {
    for (const Measurement* one : gpu(from).timed) {
      const auto to = numbers.find(one->subject.text("to"));
      if (to == numbers.end() || to->second == from || traits_of(*one).bound != Bound::peer)
        continue;
      keep_faster(copies_[from * size() + to->second], one);
      took_part[from] = took_part[to->second] = true;
    }
  }
  for (std::size_t i = 0; i < size(); ++i) {
    if (took_part[i]) measured_.push_back(i);
  }
}

const Measurement* Fabric::best_between(const Gpus& these, const Gpus& those) const {
  const Measurement* best = nullptr;
  for (const std::size_t a : these) {
    for (const std::size_t b : those) {
      keep_faster(best, copy(a, b));
      keep_faster(best, copy(b, a));
    }
  }
  return best;
}

bool Fabric::is_on_nvlink(const Measurement* copy) const {
  constexpr double usual_pcie = 63e9;
  double pcie = 0;
  for (std::size_t i = 0; i < size(); ++i)
    pcie = std::max(pcie, gpu(i).spec().rated.link.value_or(usual_pcie));
  return copy != nullptr && copy->figure() > pcie;
}

std::vector<Fabric::Gpus> Fabric::islands() const {
  const Measurement* top = best();
  const auto joins = [&](const Measurement* copy) {
    if (is_on_nvlink(top)) return is_on_nvlink(copy);
    return copy != nullptr && !lags_behind(*copy, *top, other_path_share);
  };
  std::vector<Gpus> islands;
  for (const std::size_t gpu : measured_) {
    Gpus merged{gpu};
    std::erase_if(islands, [&](const Gpus& island) {
      if (!joins(best_between({gpu}, island))) return false;
      merged.insert(merged.end(), island.begin(), island.end());
      return true;
    });
    std::ranges::sort(merged);
    islands.push_back(merged);
  }
  std::ranges::stable_sort(islands, std::greater(), &Gpus::size);
  return islands;
}

std::vector<Fabric> fabrics_of(const std::vector<Evidence>& devices) {
  std::map<std::pair<const Host*, std::size_t>, Fabric::Gpus> alike;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].is_gpu()) alike[{devices[i].host, devices[i].kind}].push_back(i);
  }
  std::vector<Fabric> fabrics;
  for (auto& [key, places] : alike) {
    if (places.size() > 1) fabrics.emplace_back(devices, std::move(places));
  }
  return fabrics;
}

}  // namespace gpudyno
