#include "spectrum/stream/choose_device.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr double card_start_seconds = 0.5;
constexpr double points_per_thread_second = 2.5e8;

std::unique_ptr<Device> open_named(const std::string& given) {
  const std::string id = lower_case(given);
  if (id.starts_with("opencl:")) {
    throw Error(Error::Kind::unavailable,
                formatted("spectra are computed on cpu or cuda:N, not on {}", id));
  }
  if (!is_uuid(id)) return open_device(id);
  const std::string uuid = bare_uuid(id);
  const Discovery found = discover("cuda");
  const auto card =
      std::ranges::find(found.devices, uuid, [](const Spec& one) { return bare_uuid(one.uuid); });
  if (card != found.devices.end()) return open_device(*card);
  throw Error(Error::Kind::unavailable,
              formatted("there is no card with the UUID {}; 'gpudyno devices' lists them", given));
}

}  // namespace

std::unique_ptr<Device> choose_device(const std::string& id, std::optional<double> points,
                                      std::size_t threads, const Warn& warn) {
  if (!id.empty()) return open_named(id);
  if (points &&
      *points < card_start_seconds * points_per_thread_second * static_cast<double>(threads)) {
    return open_device("cpu");
  }
  std::vector<Spec> cards = discover("cuda").devices;
  std::ranges::stable_sort(cards, std::greater(),
                           [](const Spec& card) { return card.rated.memory.value_or(0); });
  for (const Spec& card : cards) {
    try {
      return open_device(card);
    } catch (const Error& error) {
      warn(formatted("{} is passed over: {}", card.id, error.what()));
    }
  }
  return open_device("cpu");
}

}  // namespace gpudyno::spectrum
