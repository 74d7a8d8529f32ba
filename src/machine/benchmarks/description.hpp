// What judging and the views know of a group of benchmarks. It needs no device, and is looked up by
// name, so it serves saved results too. A group without one gets the defaults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "result/result.hpp"
#include "view/page.hpp"

namespace gpudyno {

/// The limit that a case is built to reach. It picks the rule that judges the case's speed.
enum class Bound : std::uint8_t { none, memory, arithmetic, gemm, link, peer };

/// The facts on one case.
struct Traits {
  Bound bound = Bound::none;
  double sound_share = 0;  ///< A sound GPU gives at least this share of that limit's rating.
  double tiles = 0;        ///< Of a GEMM: the pieces of its output, which the SMs share out.
  bool steady = false;     ///< Sound devices of one kind agree on it.
  /// The intervals of one run miss what changes between runs, such as where memory lands. A
  /// difference under this share is a tie however tight they are.
  double noise = 0.02;

  bool may_pass_limit = false;    ///< On sound hardware, so that this is no measuring fault.
  bool about_operations = false;  ///< Whatever bytes it counts beside them.
  bool floating_point = true;     ///< Whether its `flops` are such operations.
  bool crosses_link = false;
  bool type_follows_device = false;
  bool headline_per_variant = false;  ///< Otherwise there is one for each type.

  bool end_to_end = false;  ///< The link binds it, so it has no place in a roofline.
  bool roof = false;        ///< Its best figure is a roofline's measured roof.
  bool dot_per_intensity = false;
  double least_bytes = 0;  ///< For the roofline, if it declares no traffic.
};

/// One group on one device.
struct GroupView {
  const Result& result;
  const DeviceRecord& device;
  Measurements measured;
};

/// What the notes on one device are made of: the measurements of all groups.
struct NoteSource {
  const DeviceRecord& device;
  const Measurements& timed;
  const Measurements& cpu;  ///< Those of its host's CPU.
  const Timeline* timeline;
};

using Sentences = std::vector<std::string>;

struct Description {
  std::string group;
  Traits (*traits)(const Measurement& one) = nullptr;
  /// What the figures mean. Empty sentences are dropped.
  Sentences (*notes)(const NoteSource& source) = nullptr;
  /// In place of a plot for each benchmark that varies a number.
  void (*add_plots)(Page& page, const GroupView& group) = nullptr;

  /// In place of the terminal's table for each benchmark. `view` holds all that the device
  /// measured.
  std::string (*render_table)(const GroupView& view, const Style& style) = nullptr;
  /// Whether that table holds every case, so that the first screen needs only the headlines.
  bool (*table_holds_all)(const Result& result) = nullptr;
  /// Words for the params that make a case's size, which it takes out of `params`.
  std::string (*take_size)(Params& params) = nullptr;

  /// What spans a host's devices.
  std::string (*render_hosts)(const Result& result, const Style& style) = nullptr;
  void (*add_hosts)(Page& page, const Result& result) = nullptr;
};

/// In the order of their notes. A program with benchmarks of its own adds theirs before it runs.
std::vector<Description>& descriptions();

const Description& description_of(const Subject& subject);
Traits traits_of(const Measurement& one);
bool is_about_operations(const Measurement& one);

/// The best operations per second in a `type`, or with an empty one bytes per second.
std::optional<double> measured_roof(const Measurements& measured, const std::string& type);

}  // namespace gpudyno
