#pragma once

#include <string>
#include <vector>

namespace gpudyno {

/// A library loaded at run time. It is never unloaded: drivers keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Loads the first of `names` that exists, or throws an unavailable Error that names `package`.
  SharedLibrary(const std::vector<std::string>& names, const std::string& package);

  /// Null if the library lacks the symbol. `Function` is a function type.
  template <typename Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol, false));
  }

  /// Throws an unavailable Error if the library lacks the symbol.
  template <typename Function>
  Function* get(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol, true));
  }

 private:
  void* address(const char* symbol, bool required) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace gpudyno

/// Declares a member that points to the like-named function of an earlier member, `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator
#define GPUDYNO_LOADED(name) decltype(&::name) name = library.get<decltype(::name)>(#name)
