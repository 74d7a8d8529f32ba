#include "device/device.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

Span Span::part(std::size_t start, std::size_t length) const {
  if (start > bytes || length > bytes - start) {
    throw Error(Error::Kind::failure,
                formatted("{} bytes at {} lie outside a buffer of {}", length, start, bytes));
  }
  return {memory, offset + start, length};
}

Range Block::share(std::uint64_t items, std::uint64_t granule) const {
  const std::uint64_t each = ceil_div(ceil_div(items, count), granule) * granule;
  return {std::min(items, index * each), std::min(items, (index + 1) * each)};
}

void Geometry::require_at_most(std::size_t max_threads) const {
  const std::size_t size = threads[0] * threads[1] * threads[2];
  if (size <= max_threads) return;
  throw Error(Error::Kind::unsupported,
              formatted("a block of {} threads is more than the {} that this kernel can have here",
                        size, max_threads));
}

Span Module::symbol(const std::string& name) {
  throw Error(Error::Kind::unsupported, formatted("this device has no symbol {}", name));
}

Geometry cover(const Spec& spec, std::uint64_t items, std::size_t threads,
               std::uint64_t items_per_block) {
  if (spec.is_cpu()) return Geometry::linear(spec.threads, 1);
  return Geometry::linear(std::max<std::uint64_t>(1, ceil_div(items, items_per_block)), threads);
}

}  // namespace gpudyno
