// Also libFuzzer's target; docs/architecture/spectrum.md has the command.
#include "spectrum/recordings/inputs.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <stdexcept>
#include <vector>

#include "spectrum/formats/filterbank.hpp"
#include "spectrum/formats/recording.hpp"

namespace gpudyno::spectrum {
namespace {

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return;
    bytes.remove_prefix(written);
  }
}

std::string all_rows(Filterbank& file) {
  std::vector<float> powers(file.rows * file.header.channels);
  file.read_power(file.coarse_channel({}), powers.data(), file.header.channels);
  file.measure_terms(file.coarse_channel({}));
  return {reinterpret_cast<const char*>(powers.data()), powers.size() * sizeof(float)};
}

std::optional<std::string> all_samples(std::string_view contents, bool pipe) {
  const TestInput input(contents, pipe);
  try {
    if (const auto file = open_filterbank(input.name(), {}, [](const std::string&) {}))
      return all_rows(*file);
    Recording recording({.name = input.name()}, [](const std::string&) {});
    const std::size_t size = recording.time_bytes();
    const std::size_t batch = pipe ? 37 : 100;
    std::string samples;
    std::vector<char> room(batch * size);
    for (std::size_t got = batch; got == batch;) {
      got = recording.read(samples.size() / size, batch, room.data(),
                           recording.info().channels_read() - 1);
      samples.append(room.data(), got * size);
    }
    if (!pipe && samples.size() / size != recording.info().samples) {
      throw std::logic_error("a file gave more or fewer samples than it announced");
    }
    return samples;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) throw;
    return std::nullopt;
  }
}

}  // namespace

TestInput::TestInput(std::string_view contents, bool pipe) {
  if (!pipe) {
    descriptor_ = memfd_create("recording", MFD_CLOEXEC);
    write_all(descriptor_, contents);
    return;
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  descriptor_ = ends[0];
  const auto feed = [contents, end = ends[1]] {
    write_all(end, contents);
    close(end);
  };
  std::signal(SIGPIPE, SIG_IGN);
  if (static_cast<int>(contents.size()) <= fcntl(descriptor_, F_GETPIPE_SZ)) {
    feed();
  } else {
    writer_ = std::jthread(feed);
  }
}

TestInput::~TestInput() { close(descriptor_); }

bool read_both_ways(std::string_view contents) {
  const std::optional<std::string> from_file = all_samples(contents, false);
  const std::optional<std::string> from_pipe = all_samples(contents, true);
  // Archives and planes need seeking, so a pipe may refuse more.
  if (from_pipe && from_pipe != from_file) throw std::logic_error("a pipe and a file disagree");
  return from_file.has_value();
}

}  // namespace gpudyno::spectrum

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  gpudyno::spectrum::read_both_ways({data, size});
  return 0;
}
