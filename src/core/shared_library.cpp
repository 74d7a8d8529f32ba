#include "core/shared_library.hpp"

#include <dlfcn.h>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& package) {
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    name_ = name;
    if (handle_ != nullptr) return;
  }
  throw Error(Error::Kind::unavailable,
              formatted("{} could not be loaded; it comes with {}", names.at(0), package));
}

void* SharedLibrary::address(const char* symbol, bool required) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr && required) {
    throw Error(Error::Kind::unavailable, formatted("{} is too old: it lacks {}", name_, symbol));
  }
  return found;
}

}  // namespace gpudyno
