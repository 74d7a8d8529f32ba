#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/benchmarks/hybrid/orders.hpp"
#include "machine/benchmarks/hybrid/split.hpp"
#include "worker/cluster.hpp"

namespace gpudyno {
namespace {

/// Of A on each host. With C, and for three variants, that is six times as much memory.
constexpr std::uint64_t most_bytes_a_host = 256 * MiB;
/// How many rows' digests the leader puts together and checks again.
constexpr std::uint64_t assembled_rows = 4096;

/// One benchmark: the same job on the CPUs alone, on the GPUs alone, and on all together.
class HybridRun final : public Observer {
 public:
  HybridRun(Cluster& cluster, HybridOrders& orders, std::string benchmark, bool quick,
            Result& result)
      : cluster_(&cluster),
        orders_(&orders),
        benchmark_(std::move(benchmark)),
        quick_(quick),
        result_(&result),
        job_{benchmark_ == "hybrid.multiply", quick ? 512U : 2048U},
        digests_(job_) {
    for (const std::vector<Spec>& gpus : orders.gpus()) {
      is_gpu_.push_back(false);
      is_gpu_.insert(is_gpu_.end(), gpus.size(), true);
    }
  }

  void measure() {
    try {
      plan();
      race();
    } catch (const RankError& error) {
      for (const char* variant : {"cpu", "card", "together"}) give_up(variant, error);
    }
  }

  void running(const Case* /*current*/) override {}

  void record(const Measurement& measurement) override {
    Measurement& kept = result_->measurements.emplace_back(measurement);
    recorded_.insert(kept.subject.variant);
    // The job is no one device's. It stands under the leader's first, or that of the rank at fault.
    const std::string& host = cluster_->ranks().at(kept.status == Status::ok ? 0 : culprit_).host;
    auto home = std::ranges::find(result_->devices, host, &DeviceRecord::host);
    if (home == result_->devices.end()) home = result_->devices.begin();
    kept.host = home->host;
    kept.device = home->spec.id;
  }

 private:
  [[nodiscard]] Subject subject(const std::string& variant) const {
    return {benchmark_,
            variant,
            {{"width", static_cast<std::int64_t>(job_.width)},
             {"ranks", std::ssize(orders_->gpus())},
             {"cards", std::ranges::count(is_gpu_, true)}}};
  }

  void give_up(const std::string& variant, const RankError& error) {
    if (recorded_.contains(variant) || interrupted()) return;
    culprit_ = error.rank;
    record({.subject = subject(variant),
            .status = error.kind() == Error::Kind::failure ? Status::failed : Status::skipped,
            .reason = error.what(),
            .headline = true});
  }

  /// Each part's median of a few runs, after one that warms up.
  TrySplit trial(const std::string& variant, std::size_t runs) {
    return [=, this](const Rows& rows) {
      orders_->prepare(variant, rows);
      orders_->run(variant);
      std::vector<std::vector<double>> samples(runs);
      for (std::vector<double>& sample : samples) sample = orders_->run(variant);
      std::vector<double> seconds(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        std::ranges::sort(samples, {},
                          [i](const std::vector<double>& sample) { return sample[i]; });
        seconds[i] = samples[runs / 2][i];
      }
      return seconds;
    };
  }

  /// Leaves the sides that cannot work out of `splits_`.
  void plan() {
    const double seconds = quick_ ? 0.02 : 0.2;  // For the slower side alone.
    const std::uint64_t most_rows =
        result_->hosts.size() * most_bytes_a_host / (quick_ ? 8 : 1) / job_.row_bytes();
    rows_ = most_rows;
    std::map<std::string, RowRates> rates;
    orders_->hire(job_, *result_);
    for (const std::string side : {"cpu", "card"}) {
      std::vector<bool> used = is_gpu_;
      if (side == "cpu") used.flip();
      try {
        if (std::ranges::count(used, true) == 0)
          throw RankError(Error::Kind::unavailable, "there is no GPU", 0);
        const RowRates& found = rates[side] =
            find_rates(used, most_rows, seconds / 8, trial(side, 1));
        const double affordable = seconds * std::accumulate(found.begin(), found.end(), 0.0);
        rows_ = std::min(rows_, std::max<std::uint64_t>(32 * used.size(),
                                                        static_cast<std::uint64_t>(affordable)));
      } catch (const RankError& error) {
        for (const std::string& variant : {side, std::string("together")}) give_up(variant, error);
        if (interrupted()) throw;
        orders_->hire(job_, *result_);
      }
    }
    for (auto& [side, found] : rates) found = balance_rates(rows_, found, trial(side, 1));
    if (rates.size() == 2) {
      const RowRates mixed =
          mix_rates(rows_, rates["cpu"], rates["card"], trial("together", quick_ ? 3 : 5));
      rates["together"] = mixed;
    }
    for (const auto& [variant, found] : rates) splits_[variant] = hybrid::split_rows(rows_, found);
  }

  /// A mix that left one side out is the other side's job, and other pages would only add noise.
  [[nodiscard]] std::string memory_of(const std::string& variant) const {
    return std::ranges::find(splits_, splits_.at(variant),
                             [](const auto& one) { return one.second; })
        ->first;
  }

  Check check(const std::string& variant) {
    const std::uint64_t stride = ceil_div(rows_, assembled_rows);
    std::vector<std::uint64_t> assembled;
    culprit_ = 0;
    for (const hybrid::Audit& audit : orders_->audit(memory_of(variant), stride)) {
      if (audit.wrong_row) {
        return {formatted(
            "row {} is wrong; {} of rank {} computed it", *audit.wrong_row,
            audit.wrong_part == 0 ? "the CPU" : orders_->gpus()[culprit_][audit.wrong_part - 1].id,
            culprit_)};
      }
      assembled.insert(assembled.end(), audit.digests.begin(), audit.digests.end());
      ++culprit_;
    }
    culprit_ = 0;
    for (std::uint64_t row = 0; row < rows_; row += stride) {
      if (row / stride >= assembled.size() || assembled[row / stride] != digests_.expected(row)) {
        return {formatted("the ranks' parts do not fit together at row {}", row)};
      }
    }
    return {.error = UlpError{}};
  }

  Case declare(const std::string& variant) {
    const auto once = [=, this] {
      const std::vector<double> seconds = orders_->run(memory_of(variant));
      if (variant == "together") together_seconds_.push_back(seconds);
    };
    return {.subject = subject(variant),
            .metric = job_.is_gemm ? Metric::flops : Metric::bandwidth,
            .bytes = 2 * rows_ * job_.row_bytes(),
            .flops = rows_ * job_.row_flops(),
            .headline = Headline::yes,
            .poison = [=, this] { orders_->prepare(memory_of(variant), splits_.at(variant)); },
            .body = each_round(once),
            .check = [=, this](std::uint64_t) { return check(variant); },
            .clock = Clock::host};
  }

  void race() {
    std::vector<Case> variants;
    for (const char* variant : {"cpu", "card", "together"}) {
      if (!splits_.contains(variant)) continue;
      variants.push_back(declare(variant));
      variants.back().poison();
    }
    // The workers do the work. This process only keeps the clock.
    const std::unique_ptr<Device> clock = open_cpu({.id = "cpu", .threads = 1});
    Bench(*clock, {.quick = quick_}, *this)
        .measure(variants, quick_ ? Effort::quick() : Effort{.budget_seconds = 0.5});
    if (!splits_.contains("together") || !result_->measurements.back().seconds) return;
    const Measurement whole = result_->measurements.back();
    if (whole.subject.variant != "together") return;
    record_side(whole, "together-cpu", false);
    record_side(whole, "together-card", true);
  }

  /// What one side did of the whole, and when its last part ended.
  void record_side(Measurement side, const char* variant, bool gpus) {
    std::uint64_t rows = 0;
    std::vector<double> seconds(together_seconds_.size());
    for (std::size_t part = 0; part < is_gpu_.size(); ++part) {
      if (is_gpu_[part] != gpus) continue;
      rows += splits_.at("together")[part];
      for (std::size_t run = 0; run < seconds.size(); ++run)
        seconds[run] = std::max(seconds[run], together_seconds_[run][part]);
    }
    if (rows == 0) return;
    side.subject.variant = variant;
    side.seconds = estimate_median(seconds);
    side.bytes = side.bytes / rows_ * rows;
    side.flops = side.flops / rows_ * rows;
    side.headline = false;
    record(side);
  }

  Cluster* cluster_;
  HybridOrders* orders_;
  std::string benchmark_;
  bool quick_;
  Result* result_;
  hybrid::HybridJob job_;
  hybrid::Digests digests_;
  std::vector<bool> is_gpu_;  ///< Of each part.
  std::uint64_t rows_ = 0;
  std::map<std::string, Rows> splits_;
  std::vector<std::vector<double>> together_seconds_;
  std::set<std::string> recorded_;
  int culprit_ = 0;
};

void measure_hybrid(Cluster& cluster, const std::vector<std::string>& benchmarks, bool quick,
                    Result& result, const ShowProgress& progress) {
  if (!cluster.leads()) {
    follow_hybrid_orders(cluster.world());
    return;
  }
  HybridOrders orders(cluster);
  for (const std::string& benchmark : benchmarks) {
    if (interrupted() || result.devices.empty()) break;
    progress(1, benchmark);
    HybridRun(cluster, orders, benchmark, quick, result).measure();
  }
  orders.dismiss();
  result.complete = result.complete && !interrupted();
}

}  // namespace

Group hybrid_group() {
  return {.name = "hybrid",
          .extras = {"hybrid.scale", "hybrid.multiply"},
          .applies = [](const Spec&) { return false; },
          .spanning = {measure_hybrid, hybrid_job, core_round_trip}};
}

}  // namespace gpudyno
