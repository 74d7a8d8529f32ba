#pragma once

#include <cstdio>
#include <string_view>

#include "core/handle.hpp"
#include "core/output_file.hpp"

namespace gpudyno::spectrum {

/// Holds output whose turn has not come, in a nameless temporary file.
class Spool {
 public:
  void write(std::string_view bytes);
  void copy_to(OutputFile& file);

 private:
  Handle<FILE*> file_;
};

}  // namespace gpudyno::spectrum
