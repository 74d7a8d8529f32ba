#include <algorithm>
#include <cstdint>
#include <new>
#include <string>

#include "gpudyno/spectrum.hpp"
#include "spectrum/fft/engine.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

const std::byte* checked_samples(const Setup& setup, const Input& input) {
  if (input.samples == nullptr) throw Error(Error::Kind::input, "the samples' address is null");
  // std::complex<float> is aligned as one float, which serves the CPU. A GPU loads whole samples.
  const Format format = setup.options.format;
  const bool by_parts = !gpu_ordinal(setup.options.device) && !is_real(format);
  const std::size_t alignment = sample_bytes(format) / (by_parts ? 2 : 1);
  if (reinterpret_cast<std::uintptr_t>(input.samples) % alignment != 0) {
    throw Error(Error::Kind::input,
                "the samples' address is not a multiple of " + std::to_string(alignment));
  }
  return static_cast<const std::byte*>(input.samples);
}

Output checked_output(const Setup& setup, const Output& output, std::size_t rows) {
  const auto check = [&](const char* name, std::size_t size, std::size_t width) {
    if (size == 0 || size / width >= rows) return;
    throw Error(Error::Kind::input, std::string("the output has room for ") + std::to_string(size) +
                                        name + ", but " + std::to_string(rows) + " rows need " +
                                        std::to_string(rows * width));
  };
  check(" powers", output.spectra.size(), setup.bins);
  check(" spikes", output.spikes.size(), setup.options.spikes_per_row);
  return setup.slice(output, 0, rows);
}

}  // namespace

std::unique_ptr<Engine> make_engine(const Setup& setup) {
  const std::optional<int> ordinal = gpu_ordinal(setup.options.device);
  return ordinal ? make_cuda_engine(setup, *ordinal) : make_cpu_engine(setup);
}

struct Plan::State {
  explicit State(const Options& options) : setup(options), engine(make_engine(setup)) {}

  Setup setup;
  std::unique_ptr<Engine> engine;
  std::size_t in_open_row = 0;
};

Plan::Plan(const Options& options) {
  try {
    state_ = std::make_unique<State>(options);
  } catch (const std::bad_alloc&) {
    throw Error(Error::Kind::out_of_memory, "not enough host memory for transforms of length " +
                                                std::to_string(options.length));
  }
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

const Options& Plan::options() const { return state_->setup.options; }

std::size_t Plan::bins() const { return state_->setup.bins; }

std::size_t Plan::rows(std::size_t samples) const {
  return state_->setup.transforms(samples) / options().integrate;
}

std::size_t Plan::samples(std::size_t rows) const {
  return state_->setup.extent(rows * options().integrate);
}

std::size_t Plan::row_step() const { return state_->setup.hop * options().integrate; }

std::size_t Plan::run(const Input& input, const Output& output, Stream stream) {
  const Setup& setup = state_->setup;
  const std::size_t count = rows(input.count);
  if (count == 0) return 0;
  state_->engine->run(checked_samples(setup, input), count, checked_output(setup, output, count),
                      stream);
  return count;
}

std::size_t Plan::add_to_row(const Input& input, Stream stream) {
  const Setup& setup = state_->setup;
  const std::size_t lacking = options().integrate - state_->in_open_row;
  const std::size_t count = std::min(setup.transforms(input.count), lacking);
  if (count == 0) return 0;
  state_->engine->add(checked_samples(setup, input), count, state_->engine->open_row(), stream);
  state_->in_open_row += count;
  return count;
}

void Plan::finish_row(const Output& output, Stream stream) {
  if (state_->in_open_row != options().integrate) {
    throw Error(Error::Kind::input, "the row holds " + std::to_string(state_->in_open_row) +
                                        " of its " + std::to_string(options().integrate) +
                                        " transforms");
  }
  state_->engine->finish(state_->engine->open_row(), checked_output(state_->setup, output, 1),
                         stream);
  state_->in_open_row = 0;
}

void Plan::wait(Stream stream) { state_->engine->wait(stream); }

}  // namespace gpudyno::spectrum
