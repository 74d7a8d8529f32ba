#include "spectrum/stream/spool.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "core/format.hpp"

#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

std::string spool_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

Error spool_failure(int number) {
  return {Error::Kind::failure, formatted("cannot keep a temporary file in '{}' (TMPDIR): {}",
                                          spool_folder(), system_message(number))};
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (!file_) {
    std::string name = spool_folder() + "/gpudyno-XXXXXX";
    const int descriptor = mkstemp(name.data());
    if (descriptor < 0) throw spool_failure(errno);
    unlink(name.c_str());
    file_ = {fdopen(descriptor, "w+b"), std::fclose};
  }
  if (!file_ || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
    throw spool_failure(errno);
  }
}

void Spool::copy_to(OutputFile& file) {
  if (!file_) return;
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw spool_failure(errno);
  std::string piece(MiB, '\0');
  while (std::feof(file_.get()) == 0) {
    const std::size_t count = std::fread(piece.data(), 1, piece.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw spool_failure(errno);

    file.write({piece.data(), count});
  }
}

}  // namespace gpudyno::spectrum
