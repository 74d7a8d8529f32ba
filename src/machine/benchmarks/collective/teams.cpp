#include "machine/benchmarks/collective/teams.hpp"

#include <algorithm>
#include <future>

#include "core/units.hpp"
#include "result/codec.hpp"

namespace gpudyno {
namespace {

MemberReport member_report(Supervisor& worker, const MemberOrder& order) {
  std::optional<MemberReport> report;
  const std::optional<Fault> fault = worker.run("collective", encode(order), [&](const Json& said) {
    if (said.contains("report")) report = decode<MemberReport>(said["report"]);
  });
  // What goes wrong in leaving the team takes nothing from its report.
  if (report) return *report;
  const bool failed = fault.value().is_failure() && fault->kind != Fault::Kind::interrupt;
  return {failed ? Status::failed : Status::skipped, fault->cause,
          fault->kind == Fault::Kind::crash};
}

/// The slowest member's time counts, and the gravest ending.
TeamOutcome outcome_of(const MemberOrder& order, const GpuTeam& team,
                       const std::map<std::size_t, MemberReport>& reports) {
  // As nccl-tests count them, so that the rate can be held against a link's.
  const std::uint64_t passes = order.benchmark == "collective.allreduce" ? 2 : 1;
  TeamOutcome outcome{
      {.subject = {order.benchmark,
                   order.neighbours.empty() ? "hosts" : "host",
                   {{"cards", order.size}, {"bytes", static_cast<std::int64_t>(order.bytes)}}},
       .bytes = passes * order.bytes / order.size * (order.size - 1),
       .headline = true}};
  Measurement& measured = outcome.measured;
  std::vector<double> seconds;
  std::optional<double> limit = reports.at(team.front()).limit;
  const auto gravity = [](const MemberReport& report) {
    constexpr std::array by_status{0, 3, 2, 1};
    return report.died ? 4 : by_status.at(static_cast<std::size_t>(report.status));
  };
  const MemberReport* gravest = &reports.at(team.front());
  for (const std::size_t gpu : team) {
    const MemberReport& report = reports.at(gpu);
    if (gravity(report) > gravity(*gravest)) gravest = &report;
    if (report.died) outcome.died.push_back(gpu);
    limit = std::min(limit, report.limit);
    seconds.resize(std::max(seconds.size(), report.seconds.size()));
    for (std::size_t i = 0; i < report.seconds.size(); ++i) {
      seconds[i] = std::max(seconds[i], report.seconds[i]);
    }
  }
  measured.status = gravest->status;
  measured.reason = gravest->reason;
  measured.library = gravest->library;
  if (measured.status != Status::ok) return outcome;
  measured.seconds = estimate_median(seconds);
  measured.error = UlpError{};
  if (limit) measured.set_limit(*limit, LimitKind::rated);
  return outcome;
}

}  // namespace

std::vector<MemberReport> RankMembers::obey(const std::vector<MemberOrder>& orders) {
  // A worker dies with the thread that started it.
  for (const MemberOrder& order : orders) {
    workers_[order.gpu.id].run("collective", nullptr, [](const Json&) {});
  }
  std::vector<std::future<MemberReport>> coming;
  coming.reserve(orders.size());
  for (const MemberOrder& order : orders) {
    coming.push_back(std::async(std::launch::async, member_report,
                                std::ref(workers_.at(order.gpu.id)), std::cref(order)));
  }
  std::vector<MemberReport> reports(orders.size());
  std::ranges::transform(coming, reports.begin(), [](auto& report) { return report.get(); });
  return reports;
}

void follow_team_orders(World& world) {
  RankMembers members;
  for (std::string orders; (orders = world.receive(0)) != "null";) {
    world.send(0,
               dump(encode(members.obey(decode<std::vector<MemberOrder>>(Json::parse(orders))))));
  }
}

Teams::Teams(Cluster& cluster, bool quick) : world_(&cluster.world()), quick_(quick) {
  const std::vector<std::vector<Spec>> spread = spread_gpus(cluster.ranks());
  for (int rank = 0; rank < std::ssize(spread); ++rank) {
    for (const Spec& gpu : spread[rank]) {
      if (!gpu.is_cuda() || gpu.uuid.starts_with("MIG-") || world_->is_lost(rank)) continue;
      gpus_.push_back({rank, cluster.ranks()[rank].host, gpu});
    }
  }
}

Teams::~Teams() {
  for (int rank = 1; rank < world_->size(); ++rank) world_->send(rank, "null");
}

MemberOrder Teams::order_for(const std::string& benchmark, const GpuTeam& team,
                             std::size_t place) const {
  const TeamGpu& own = gpus_[team[place]];
  MemberOrder order{.gpu = own.spec,
                    .benchmark = benchmark,
                    .bytes = round_down(quick_ ? 32 * MiB : 256 * MiB, 256 * team.size()),
                    .place = static_cast<int>(place),
                    .size = static_cast<int>(team.size())};
  if (std::ranges::any_of(team, [&](std::size_t gpu) { return gpus_[gpu].host != own.host; })) {
    return order;
  }
  for (const std::size_t gpu : team) {
    if (gpu != team[place]) order.neighbours.push_back(gpus_[gpu].spec.pci_address);
  }
  return order;
}

std::map<std::size_t, MemberReport> Teams::ask(const std::map<std::size_t, MemberOrder>& orders) {
  std::map<int, std::pair<GpuTeam, std::vector<MemberOrder>>> by_rank;
  for (const auto& [gpu, order] : orders) {
    by_rank[gpus_[gpu].rank].first.push_back(gpu);
    by_rank[gpus_[gpu].rank].second.push_back(order);
  }
  for (const auto& [rank, work] : by_rank) {
    if (rank != 0) world_->send(rank, dump(encode(work.second)));
  }
  const auto deadline =
      World::patience_beyond(std::chrono::duration<double>(join_deadline_seconds));
  std::map<std::size_t, MemberReport> reports;
  for (const auto& [rank, work] : by_rank) {
    std::vector<MemberReport> answers(work.first.size(),
                                      {Status::failed, "its rank stopped answering", true});
    if (rank == 0) {
      answers = own_.obey(work.second);
    } else if (const std::string text = world_->receive(rank, deadline); !text.empty()) {
      answers = decode<std::vector<MemberReport>>(Json::parse(text));
    }
    for (std::size_t i = 0; i < answers.size(); ++i) reports[work.first.at(i)] = answers[i];
  }
  return reports;
}

std::vector<TeamOutcome> Teams::run(const std::string& benchmark,
                                    const std::vector<GpuTeam>& teams) {
  std::map<std::size_t, MemberOrder> orders;
  for (const GpuTeam& team : teams) {
    for (std::size_t i = 0; i < team.size(); ++i) orders[team[i]] = order_for(benchmark, team, i);
  }
  std::map<std::size_t, MemberReport> reports = ask(orders);
  // A team starts only if all of it is ready, or the rest would wait for their deadline.
  for (const GpuTeam& team : teams) {
    const bool ready = std::ranges::all_of(
        team, [&](std::size_t gpu) { return reports.at(gpu).status == Status::ok; });
    for (const std::size_t gpu : team) {
      orders.at(gpu).team_id = reports.at(team.front()).team_id;
      if (!ready) orders.erase(gpu);
    }
  }
  for (auto& [gpu, report] : ask(orders)) {
    merge_records(gpus_[gpu].records, report.records);
    reports[gpu] = std::move(report);
  }
  std::vector<TeamOutcome> outcomes;
  outcomes.reserve(teams.size());
  for (const GpuTeam& team : teams) {
    outcomes.push_back(outcome_of(order_for(benchmark, team, 0), team, reports));
  }
  return outcomes;
}

}  // namespace gpudyno
