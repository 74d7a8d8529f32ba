#include "tune/compile/compilers.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "core/output_file.hpp"
#include "core/units.hpp"
#include "device/devices.hpp"
#include "device/topology.hpp"
#include "tune/jobs.hpp"
#include "tune/messages.hpp"
#include "tune/problem/files.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno::tune {
namespace {

// A file in the cache is a digest of the rest, the Build as one line of JSON, and the binary.
constexpr std::size_t digest_length = 16;

std::optional<Build> cached_build(const std::string& file) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string bytes = read_file(file, GiB);
  const std::string_view rest =
      std::string_view(bytes).substr(std::min(bytes.size(), digest_length));
  if (!bytes.starts_with(digest_of(rest))) return std::nullopt;
  auto build = decode<Build>(Json::parse(rest.substr(0, rest.find('\n'))));
  build.file = file;
  return build;
}

Build compile_in_worker(Supervisor& supervisor, const Json& request) {
  Build build;
  const std::optional<Fault> fault = supervisor.run(
      "compile", request, [&](const Json& message) { build = decode<Build>(message); });
  if (!fault) return build;
  if (fault->kind == Fault::Kind::error) throw Error(fault->error, fault->cause);
  return {.error = "while compiling, " + fault->cause};
}

/// On a CPU an earlier configuration may have laid the trap, so a crash there is left to the trial.
Build warm_up_in_worker(Supervisor& supervisor, const Json& request, bool gpu) {
  std::optional<std::chrono::steady_clock::time_point> started;
  const std::optional<Fault> fault = supervisor.run("warm-up", request, [&](const Json&) {
    if (!started) started = std::chrono::steady_clock::now();
  });
  if (!started) return {};
  if (!fault)
    return {.seconds =
                std::chrono::duration<double>(std::chrono::steady_clock::now() - *started).count()};
  const bool hung = fault->kind == Fault::Kind::hang;
  return {.crash = hung || gpu ? fault->cause : "", .hung = hung};
}

std::size_t compiler_count(const Spec& device, const std::optional<PythonSetting>& python) {
  // Each OpenCL compiler holds a context, and so some of the GPU's memory.
  std::size_t most = device.is_opencl() && device.gpu ? 4 : 64;
  if (python) most = python->most_workers;
  return std::clamp<std::size_t>(Topology().working_threads().size(), 1, most);
}

}  // namespace

Compilers::Compilers(Spec device, std::filesystem::path folder,
                     const std::optional<PythonSetting>& python)
    : device_(std::move(device)),
      folder_(std::move(folder)),
      python_worker_(python.value_or(PythonSetting()).worker),
      width_(compiler_count(device_, python)) {}

Compilers::~Compilers() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::shared_future<Build> Compilers::start(const Recipe& recipe) {
  const std::string file = folder_ / (digest_of(dump(encode(recipe))) + ".build");
  const auto [known, is_new] = started_.try_emplace(file);
  if (!is_new) return known->second;
  Order order{dump({{"recipe", encode(recipe)}, {"device", encode(device_)}, {"file", file}}), {}};
  known->second = order.build.get_future();
  if (const std::optional<Build> build = cached_build(file)) {
    order.build.set_value(*build);
    return known->second;
  }
  place(std::move(order));
  return known->second;
}

std::shared_future<Build> Compilers::warm_up(const Json& trial_order) {
  Order order{dump(trial_order), {}};
  std::shared_future<Build> build = order.build.get_future();
  place(std::move(order));
  return build;
}

void Compilers::place(Order order) {
  const std::scoped_lock lock(mutex_);
  orders_.push_back(std::move(order));
  constexpr std::size_t first_contexts = 6;
  const std::size_t most =
      python_worker_.empty() || !device_.gpu ? width_ : std::min(width_, first_contexts);
  if (threads_.size() < most) threads_.emplace_back(&Compilers::serve_orders, this);
  changed_.notify_one();
}

/// A GPU's contexts start one after the other, so more workers pay only for long builds.
void Compilers::widen_for(double build_seconds) {
  constexpr double start_seconds = 6;
  const std::scoped_lock lock(mutex_);
  const double backlog = build_seconds * static_cast<double>(orders_.size());
  while (!closing_ && threads_.size() < width_ &&
         backlog > start_seconds * static_cast<double>(threads_.size())) {
    threads_.emplace_back(&Compilers::serve_orders, this);
  }
}

/// A worker dies with the thread that started it, so each thread stays to the end.
void Compilers::serve_orders() {
  // A worker's first call also sets up the compiler, in some seconds.
  constexpr double setup_seconds = 3;
  Supervisor supervisor;
  for (bool first = true;; first = false) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || !orders_.empty(); });
    if (closing_) return;
    Order order = std::move(orders_.front());
    orders_.pop_front();
    lock.unlock();
    try {
      const Json request = Json::parse(order.request);
      if (python_worker_.empty()) {
        order.build.set_value(compile_in_worker(supervisor, request));
        continue;
      }
      if (first) supervisor.employ(python_worker_);
      const Build build = warm_up_in_worker(supervisor, request, device_.gpu);
      widen_for(build.seconds - (first ? setup_seconds : 0));
      order.build.set_value(build);
    } catch (...) {
      order.build.set_exception(std::current_exception());
    }
  }
}

std::string read_binary(const Build& build) {
  const std::string bytes = read_file(build.file, GiB);
  return bytes.substr(bytes.find('\n') + 1);
}

Job compile_job() {
  const auto opened = std::make_shared<std::unique_ptr<Device>>();
  return [opened](const Json& request, const Tell& tell) {
    const auto recipe = decode<Recipe>(request.at("recipe"));
    const auto device = decode<Spec>(request.at("device"));
    if (device.is_opencl() && !*opened) {
      // Some compilers print each error as well as logging it.
      [[maybe_unused]] const std::FILE* silenced = std::freopen("/dev/null", "w", stderr);
      *opened = open_device(device);
    }
    const auto start = std::chrono::steady_clock::now();
    // nvcc may take minutes over a file full of templates.
    if (device.is_cuda()) tell({{"deadline", 600}});
    const std::string scratch = formatted("{}.{}", request.at("file").get<std::string>(), getpid());
    auto [build, binary, log] =
        device.is_cuda() ? compile_cuda(recipe, device, scratch) : compile_opencl(recipe, **opened);
    build.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (has_changed(recipe.files)) {
      refuse_input(
          formatted("{} or a file that it includes changed during the tuning run; run it again",
                    recipe.source));
    }
    if (build.error.empty()) {
      const std::string rest = dump(encode(build)) + "\n" + binary;
      build.file = request.at("file");
      write_whole_file(build.file, digest_of(rest) + rest);
    }
    tell(encode(build));
  };
}

}  // namespace gpudyno::tune
