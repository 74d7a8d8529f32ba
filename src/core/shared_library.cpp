#include "core/shared_library.hpp"

#include <dlfcn.h>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

SharedLibrary::SharedLibrary(std::initializer_list<const char*> names, const std::string& package) {
  for (const char* name : names) {
    handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    name_ = name;
    if (handle_ != nullptr) return;
  }
  throw Error(Error::Kind::unavailable,
              formatted("{} could not be loaded; it comes with {}", *names.begin(), package));
}

void* SharedLibrary::address(const char* symbol, bool required) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr && required) {
    throw Error(Error::Kind::unavailable, formatted("{} is too old: it lacks {}", name_, symbol));
  }
  return found;
}

}  // namespace gpudyno
