#include "machine/benchmarks/collective/member.hpp"

#include <algorithm>
#include <array>

#include "core/shared_library.hpp"
#include "core/units.hpp"
#include "device/devices.hpp"
#include "device/gpu_state.hpp"
#include "device/nvlink.hpp"
#include "device/xids.hpp"
#include "embedded/collective_image.hpp"
#include "embedded/collective_source.hpp"
#include "result/codec.hpp"

namespace gpudyno {
namespace {

/// nccl.h is not part of the toolkit, so the signatures are spelled out.
struct NcclApi {
  using Id = std::array<unsigned char, 128>;
  using Reduce = int(const void*, void*, std::size_t, int, int, void*, void*);
  using Gather = int(const void*, void*, std::size_t, int, void*, void*);
  using Pass = int(void*, std::size_t, int, int, void*, void*);
  static constexpr int f32 = 7;
  static constexpr int sum = 0;

  SharedLibrary library{{"libnccl.so.2", "/usr/local/cuda/lib64/libnccl.so.2"},
                        "NCCL (the package libnccl2)"};
  int (*version)(int*) = library.get<int(int*)>("ncclGetVersion");
  const char* (*spell)(int) = library.get<const char*(int)>("ncclGetErrorString");
  int (*make_id)(Id*) = library.get<int(Id*)>("ncclGetUniqueId");
  int (*join)(void**, int, Id, int) = library.get<int(void**, int, Id, int)>("ncclCommInitRank");
  int (*leave)(void*) = library.get<int(void*)>("ncclCommDestroy");
  Reduce* all_reduce = library.get<Reduce>("ncclAllReduce");
  Gather* all_gather = library.get<Gather>("ncclAllGather");
  Pass* send = library.get<Pass>("ncclSend");
  Pass* receive = library.get<Pass>("ncclRecv");
  int (*begin_group)() = library.get<int()>("ncclGroupStart");
  int (*end_group)() = library.get<int()>("ncclGroupEnd");

  void check(int status) const {
    if (status != 0) throw Error(Error::Kind::failure, formatted("NCCL failed: {}", spell(status)));
  }
};

/// Its GPU is the only one that the process opens, and so the current one, as NCCL needs.
class CollectiveMember {
 public:
  explicit CollectiveMember(const Spec& gpu)
      : device_(open_device(gpu)),
        queue_(device_->make_queue()),
        module_(device_->load({embedded::collective_source(), embedded::collective_image()})),
        fault_(device_->allocate(sizeof(std::uint64_t))) {}

  MemberReport get_ready(const MemberOrder& order) {
    if (sent_.bytes() < order.bytes) {
      sent_ = {};
      received_ = {};
      received_ = device_->allocate(order.bytes);
      sent_ = device_->allocate(order.bytes);
    }
    MemberReport report;
    if (order.place == 0) {
      NcclApi::Id id = {};
      nccl_.check(nccl_.make_id(&id));
      report.team_id.assign(id.begin(), id.end());
    }
    return report;
  }

  void run(const MemberOrder& order, const Tell& tell) {
    constexpr int samples = 8;
    NcclApi::Id id = {};
    std::ranges::copy(order.team_id, id.begin());
    const std::optional<NvmlGpu> sensors = NvmlGpu::find(order.gpu);
    std::optional<XidListener> xids;
    if (sensors) xids.emplace(*sensors);
    // NCCL connects its channels in the first collective.
    tell({{"deadline", join_deadline_seconds}});
    nccl_.check(nccl_.join(&team_, order.size, id, order.place));
    int version = 0;
    nccl_.version(&version);
    MemberReport report{
        .limit = nvlink_bandwidth(order.gpu, order.neighbours),
        .library = formatted("NCCL {}.{}.{}", version / 10000, version / 100 % 100, version % 100)};
    const std::uint64_t count = order.bytes / sizeof(float);
    queue_->launch(*module_->kernel("fill_contribution"), each_of(count),
                   {sent_.span(), count, static_cast<std::uint32_t>(order.place)});
    exchange(order);
    queue_->finish();

    // A member that is wrong goes on, or the others would wait for it.
    for (int sample = 0; sample < samples; ++sample) {
      // A slow network is no hang.
      tell({{"deadline", sample == 0 ? join_deadline_seconds
                                     : collective_deadline_seconds + 10 * report.seconds.back()}});
      queue_->fill(received_.span(), 0xff);
      // The first brings the members into step.
      exchange(order);
      if (report.reason.empty()) report.reason = check_answer(order);
      exchange(order);
      report.seconds.push_back(queue_->time([&] { exchange(order); }, Gate::open).value());
    }
    if (!report.reason.empty()) report.status = Status::wrong;
    if (sensors) {
      report.records = read_records(*sensors);
      report.records.xids = xids.value().take();
    }
    tell({{"report", encode(report)}, {"deadline", collective_deadline_seconds}});
    nccl_.leave(team_);
  }

 private:
  static Geometry each_of(std::uint64_t count) {
    return Geometry::linear(ceil_div(count, 256), 256);
  }

  void exchange(const MemberOrder& order) {
    const std::size_t count = order.bytes / sizeof(float);
    const std::size_t chunk = count / order.size;
    auto* from = sent_.span().pointer<float>();
    auto* to = received_.span().pointer<float>();
    void* stream = queue_->native();
    if (order.benchmark == "collective.allreduce") {
      nccl_.check(nccl_.all_reduce(from, to, count, NcclApi::f32, NcclApi::sum, team_, stream));
    } else if (order.benchmark == "collective.allgather") {
      nccl_.check(nccl_.all_gather(from, to, chunk, NcclApi::f32, team_, stream));
    } else {
      nccl_.check(nccl_.begin_group());
      for (int peer = 0; peer < order.size; ++peer) {
        nccl_.check(nccl_.send(from + peer * chunk, chunk, NcclApi::f32, peer, team_, stream));
        nccl_.check(nccl_.receive(to + peer * chunk, chunk, NcclApi::f32, peer, team_, stream));
      }
      nccl_.check(nccl_.end_group());
    }
  }

  std::string check_answer(const MemberOrder& order) {
    const std::uint64_t count = order.bytes / sizeof(float);
    const std::uint64_t chunk = order.benchmark == "collective.allreduce" ? 0 : count / order.size;
    const std::uint64_t first = order.benchmark == "collective.alltoall" ? order.place * chunk : 0;
    queue_->fill(fault_.span(), 0);
    queue_->launch(*module_->kernel("check_collective"), each_of(count),
                   {received_.span(), count, static_cast<std::uint32_t>(order.size), chunk, first,
                    fault_.span()});
    const std::uint64_t wrong = read_back<std::uint64_t>(*queue_, fault_.span()).front();
    return wrong == 0 ? "" : formatted("number {} of the answer is wrong", wrong - 1);
  }

  NcclApi nccl_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Module> module_;
  Buffer fault_;
  Buffer sent_;
  Buffer received_;
  void* team_ = nullptr;
};

}  // namespace

Job collective_job() {
  return [member = std::make_shared<std::optional<CollectiveMember>>()](const Json& request,
                                                                        const Tell& tell) {
    if (request.is_null()) return;
    const auto order = decode<MemberOrder>(request);
    if (!*member) member->emplace(order.gpu);
    if (order.team_id.empty()) {
      tell({{"report", encode((*member)->get_ready(order))}});
    } else {
      (*member)->run(order, tell);
    }
  };
}

}  // namespace gpudyno
