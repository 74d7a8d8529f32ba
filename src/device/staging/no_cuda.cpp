// Stands in for copy.cpp in a build without nvcc.
#include "gpudyno/copy.hpp"

namespace gpudyno {

void upload(void* /*device*/, const void* /*host*/, std::size_t /*bytes*/, void* /*stream*/) {
  throw Error(Error::Kind::unavailable, "This gpudyno was built without CUDA.");
}

void download(void* /*host*/, const void* /*device*/, std::size_t /*bytes*/, void* /*stream*/) {
  throw Error(Error::Kind::unavailable, "This gpudyno was built without CUDA.");
}

}  // namespace gpudyno
