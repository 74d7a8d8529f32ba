#pragma once

#include <functional>
#include <memory>
#include <type_traits>

namespace gpudyno {

/// Owns a C library's pointer-like handle: `Handle<cudaStream_t> stream(raw, cudaStreamDestroy)`.
template <typename Pointer>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, std::function<void(Pointer)>>;

}  // namespace gpudyno
