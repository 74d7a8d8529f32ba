#include "machine/benchmarks/hybrid/orders.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/benchmarks/hybrid/rank_assignment.hpp"
#include "result/codec.hpp"
#include "result/json.hpp"

namespace gpudyno {
namespace {

constexpr const char* dismissal = "dismissed";

/// The worker's answer, or the cause of its fault.
std::string obey(Supervisor& supervisor, const std::string& order) {
  Json answer = Json::object();
  std::optional<Fault> fault;
  try {
    fault = supervisor.run("hybrid", Json::parse(order), [&](const Json& told) { answer = told; });
  } catch (const Error& error) {
    fault = Fault{.cause = error.what()};
  }
  if (fault) answer = {{"fault", fault->cause}, {"kind", fault->error}};
  return dump(answer);
}

/// The part of a Result that ranks cores, for each host.
std::map<std::string, std::string> core_times_by_host(const Result& measured) {
  std::map<std::string, Result> parts;
  for (const Host& host : measured.hosts) parts[host.name].hosts = {host};
  for (const DeviceRecord& device : measured.devices) parts[device.host].devices.push_back(device);
  for (const Measurement& one : measured.measurements) {
    if (one.subject.benchmark == core_round_trip) parts[one.host].measurements.push_back(one);
  }
  std::map<std::string, std::string> texts;
  for (const auto& [host, part] : parts) texts[host] = result_to_json(part);
  return texts;
}

std::unique_ptr<hybrid::Team> hire_team(const Json& order) {
  const HostThreads pool{order["host"], decode<std::vector<std::vector<Spec>>>(order["cards"]),
                         order["threads"], order["place"]};
  const Result measured = result_from_json(order["measured"].get<std::string>());
  return std::make_unique<hybrid::Team>(
      hybrid::HybridJob{order["is_gemm"], order["width"]},
      assign_hybrid(Topology(Topology::Pci::read), pool, measured));
}

}  // namespace

HybridOrders::HybridOrders(Cluster& cluster)
    : cluster_(&cluster), gpus_(spread_gpus(cluster.ranks())) {}

std::vector<Json> HybridOrders::give(const std::function<Json(std::size_t)>& order_for) {
  std::vector<std::string> orders;
  orders.reserve(gpus_.size());
  for (std::size_t rank = 0; rank < gpus_.size(); ++rank) orders.push_back(dump(order_for(rank)));
  const World& world = cluster_->world();
  std::vector<Json> answers;
  for (const std::string& text : world.gather(obey(supervisor_, world.scatter(orders)))) {
    const Json& answer = answers.emplace_back(Json::parse(text));
    if (!answer.contains("fault")) continue;
    const int rank = static_cast<int>(answers.size()) - 1;
    const std::string where =
        world.size() > 1 ? formatted("rank {} on {}: ", rank, cluster_->ranks()[rank].host) : "";
    throw RankError(answer["kind"].get<Error::Kind>(), where + answer["fault"].get<std::string>(),
                    rank);
  }
  return answers;
}

void HybridOrders::hire(const hybrid::HybridJob& job, const Result& measured) {
  const std::vector<RankView>& ranks = cluster_->ranks();
  std::map<std::string, HostThreads> pools;
  std::map<std::string, std::set<int>> threads;
  std::vector<std::size_t> places;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    HostThreads& pool = pools[ranks[rank].host];
    places.push_back(pool.gpus.size());
    pool.gpus.push_back(gpus_[rank]);
    threads[ranks[rank].host].insert(ranks[rank].threads.begin(), ranks[rank].threads.end());
  }
  const std::map<std::string, std::string> times = core_times_by_host(measured);
  give([&](std::size_t rank) {
    const std::string& host = ranks[rank].host;
    return Json{{"step", "hire"},
                {"is_gemm", job.is_gemm},
                {"width", job.width},
                {"host", host},
                {"place", places[rank]},
                {"cards", encode(pools[host].gpus)},
                {"threads", threads[host].size()},
                {"measured", times.at(host)}};
  });
}

void HybridOrders::prepare(const std::string& variant, const std::vector<std::uint64_t>& rows) {
  auto next = rows.begin();
  std::uint64_t next_row = 0;
  give([&](std::size_t rank) {
    Json order{{"step", "prepare"}, {"variant", variant}, {"first_row", next_row}};
    for (std::size_t part = 0; part <= gpus_[rank].size(); ++part) {
      order["rows"].push_back(*next);
      next_row += *next++;
    }
    return order;
  });
}

std::vector<double> HybridOrders::run(const std::string& variant) {
  std::vector<double> seconds;
  for (const Json& answer :
       give([&](std::size_t) { return Json{{"step", "run"}, {"variant", variant}}; })) {
    seconds.insert(seconds.end(), answer["seconds"].begin(), answer["seconds"].end());
  }
  return seconds;
}

std::vector<hybrid::Audit> HybridOrders::audit(const std::string& variant, std::uint64_t stride) {
  const Json order{{"step", "audit"}, {"variant", variant}, {"stride", stride}};
  std::vector<hybrid::Audit> audits;
  for (const Json& answer : give([&](std::size_t) -> const Json& { return order; })) {
    audits.push_back({decode<std::optional<std::uint64_t>>(answer["wrong_row"]),
                      answer["wrong_part"], answer["digests"]});
  }
  return audits;
}

void HybridOrders::dismiss() {
  static_cast<void>(cluster_->world().scatter(std::vector<std::string>(gpus_.size(), dismissal)));
}

void follow_hybrid_orders(World& world) {
  Supervisor supervisor;
  for (std::string order; (order = world.scatter({})) != dismissal;) {
    static_cast<void>(world.gather(obey(supervisor, order)));
  }
}

Job hybrid_job() {
  struct State {
    std::vector<int> affinity = thread_affinity();
    std::unique_ptr<hybrid::Team> team;
  };
  return [state = std::make_shared<State>()](const Json& order, const Tell& tell) {
    auto& team = state->team;
    const std::string step = order["step"];
    if (step == "hire") {
      team.reset();
      set_thread_affinity(state->affinity);
      team = hire_team(order);
    } else if (!team) {
      throw Error(Error::Kind::failure, "its worker was lost to an earlier fault");
    } else if (step == "prepare") {
      team->prepare({order["variant"], order["first_row"], order["rows"]});
    } else if (step == "run") {
      tell({{"seconds", team->run(order["variant"])}});
    } else {
      const hybrid::Audit audit = team->audit(order["variant"], order["stride"]);
      tell({{"wrong_row", encode(audit.wrong_row)},
            {"wrong_part", audit.wrong_part},
            {"digests", audit.digests}});
    }
  };
}

}  // namespace gpudyno
