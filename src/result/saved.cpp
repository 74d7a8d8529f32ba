#include "result/saved.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <exception>
#include <set>
#include <streambuf>
#include <thread>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "result/json.hpp"

namespace gpudyno {
namespace {

constexpr std::uint64_t largest_result_bytes = GiB;

void require_that(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(Error::Kind::input, otherwise);
}

/// A file or standard input, up to the limit.
class ResultText final : public std::streambuf {
 public:
  explicit ResultText(const std::string& name)
      : file_(name == "-" ? stdin : std::fopen(name.c_str(), "rb"),
              [](std::FILE* one) { return one == stdin || std::fclose(one) == 0; }) {
    if (file_.get() == nullptr) throw Error(Error::Kind::input, system_message(errno));
  }

 private:
  int_type underflow() override {
    const std::size_t count = std::fread(block_.data(), 1, block_.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw Error(Error::Kind::input, system_message(errno));
    struct stat status = {};
    fstat(fileno(file_.get()), &status);
    // The first block is enough to tell what is no result at all.
    require_that(bytes_ == 0 || std::max<std::uint64_t>(bytes_ + count, status.st_size) <=
                                    largest_result_bytes,
                 "it is over 1 GiB, the limit for a result");
    bytes_ += count;
    setg(block_.data(), block_.data(), block_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

  Handle<std::FILE*> file_;
  std::array<char, 64 * KiB> block_ = {};
  std::uint64_t bytes_ = 0;
};

/// Other writers spell a size as 2147483648.0, and it is the same case all the same.
void settle_sizes(Subject& subject) {
  for (auto& [name, value] : subject.params) {
    const auto* number = std::get_if<double>(&value);
    if (number == nullptr || name == "operations_a_byte") continue;  // The only real number.
    if (std::abs(*number) < 1e18 && *number == std::floor(*number))
      value = static_cast<std::int64_t>(*number);
  }
}

void settle(Measurement& one, std::size_t index, AboutOperations about_operations) {
  const auto require = [&](bool holds, const char* otherwise) {
    if (!holds) require_that(false, formatted("measurements[{}]{}", index, otherwise));
  };
  if (!is_candidate(one)) settle_sizes(one.subject);  // A macro of 2.0 is not one of 2.
  if (one.status != Status::ok) {
    if (one.reason.empty()) one.reason = "no reason was recorded";
    one.seconds.reset();
    one.limit.reset();
    return;
  }
  require(one.seconds.has_value(), " is ok, but has no seconds");
  Estimate& time = *one.seconds;
  for (const double seconds : {time.median, time.low, time.high}) {
    require(seconds > 1e-30 && seconds < 1e30, ".seconds should be positive lengths of time");
  }
  require(time.low <= time.high, ".seconds has low above high");
  if (time.median < time.low || time.median > time.high) {
    // A median that was edited by hand keeps the width of its interval.
    const double scale = 2 * time.median / (time.low + time.high);
    time = {time.median, time.low * scale, time.high * scale, time.samples};
  }
  if (one.metric == Metric::bandwidth && (one.bytes == 0 || about_operations(one)))
    one.metric = Metric::flops;
  if (one.metric == Metric::flops && one.flops == 0) one.metric = Metric::latency;
  if (!one.limit) return;
  require(one.limit->value > 0 && one.limit->boost.value_or(1) > 0, ".limit should be positive");
  one.limit->share = one.figure() / one.limit->value;
}

}  // namespace

void make_consistent(Result& result, AboutOperations about_operations) {
  std::set<std::string_view> hosts;
  for (const Host& host : result.hosts) {
    require_that(hosts.insert(host.name).second,
                 formatted("the host '{}' is listed twice", host.name));
  }
  std::set<std::pair<std::string_view, std::string_view>> devices;
  for (const DeviceRecord& device : result.devices) {
    const std::string name = formatted("the device '{}' of '{}'", device.spec.id, device.host);
    require_that(hosts.contains(device.host), name + " is on a host that is not listed");
    require_that(devices.emplace(device.host, device.spec.id).second, name + " is listed twice");
  }
  const bool has_view = !result.series.empty() || !result.tunings.empty() ||
                        std::ranges::any_of(result.measurements, &Measurement::headline);
  for (std::size_t i = 0; i < result.measurements.size(); ++i) {
    Measurement& one = result.measurements[i];
    if (!devices.contains({one.host, one.device})) {
      require_that(false, formatted("measurements[{}] is of '{}' on '{}', which is not listed", i,
                                    one.device, one.host));
    }
    settle(one, i, about_operations);
    one.headline = one.headline || !has_view;
  }
}

std::vector<Result> read_results(const std::vector<std::string>& files,
                                 AboutOperations about_operations) {
  require_that(std::ranges::count(files, "-") <= 1, "standard input can hold only one result");
  std::vector<Result> results(files.size());
  std::vector<std::exception_ptr> failures(files.size());
  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        ResultText text(files[i]);
        results[i] = read_result_json(text);
        make_consistent(results[i], about_operations);
      } catch (const std::exception& error) {
        failures[i] = std::make_exception_ptr(
            Error(Error::Kind::input, formatted("cannot read '{}': {}", files[i], error.what())));
        next = files.size();
      }
    }
  };
  {
    const std::size_t cores = std::thread::hardware_concurrency();
    const std::size_t readers = std::min({files.size(), cores, std::size_t{8}});
    std::vector<std::jthread> others;
    while (others.size() + 1 < readers) others.emplace_back(read_some);
    read_some();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return results;
}

}  // namespace gpudyno
