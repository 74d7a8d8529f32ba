#include "device/staging/uncached_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/staging/uncached_copy.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

void stream_bytes(char* to, const char* from, std::size_t bytes) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  constexpr std::size_t stretch = 4 * page;
  const hn::CappedTag<std::uint32_t, line / 4> words;

  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  // The processor fetches ahead only within a page, so four are read side by side.
  for (; done + stretch <= bytes; done += stretch) {
    for (std::size_t start = done; start < done + page; start += line) {
      for (std::size_t at = start; at < done + stretch; at += page) {
        hwy::Prefetch(from + std::min(at + 8 * line, bytes));
        for (std::size_t part = at; part < at + line; part += 4 * hn::Lanes(words)) {
          hn::Stream(hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(from + part)), words,
                     reinterpret_cast<std::uint32_t*>(to + part));
        }
      }
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
  hwy::FlushStream();
}

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {

HWY_EXPORT(stream_bytes);

void uncached_copy(char* to, const char* from, std::size_t bytes) {
  HWY_DYNAMIC_DISPATCH(stream_bytes)(to, from, bytes);
}

}  // namespace gpudyno
#endif
