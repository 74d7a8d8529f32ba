// The library's side of placement.
#include <sys/utsname.h>

#include <algorithm>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "gpudyno/placement.hpp"
#include "place/placement.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

std::vector<Spec> cards_named(const std::string& id) {
  const Spec wanted{.id = id};
  if (!id.empty() && !wanted.is_cpu() && !wanted.is_cuda() && !wanted.is_opencl()) {
    throw Error(Error::Kind::input,
                formatted("'{}' is not a device; write cpu, cuda:N or opencl:N", id));
  }
  Discovery found = discover(id.empty() ? "cuda" : id.substr(0, id.find(':')));
  if (!id.empty()) std::erase_if(found.devices, [&](const Spec& spec) { return spec.id != id; });
  if (!found.devices.empty()) return found.devices;
  throw Error(Error::Kind::unavailable,
              formatted("there is no {}. {}", id.empty() ? "card" : id,
                        found.problem ? found.problem->message : "'gpudyno devices' lists them."));
}

Placement place_thread(const std::string& device, const std::string& result, bool bind) {
  const std::vector<Result> saved = result.empty() ? std::vector<Result>() : read_results({result});
  utsname names = {};
  uname(&names);
  const Topology topology(Topology::Pci::read);
  const Seat seat = seat_for(read_launch(), topology, cards_named(device), names.nodename,
                             saved.empty() ? nullptr : saved.data());
  Placement placement{seat.card.id, threads_of(seat.preference.cores), seat.nodes(),
                      seat.preference.measured, seat.preference.reason};
  if (bind && !take_seat(topology, seat)) placement.reason += " The system refuses to bind memory.";
  return placement;
}

}  // namespace

Placement find_placement(const std::string& device, const std::string& result) {
  return place_thread(device, result, false);
}

Placement bind_thread(const std::string& device, const std::string& result) {
  return place_thread(device, result, true);
}

}  // namespace gpudyno
