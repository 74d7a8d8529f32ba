// The thin end of the Python package: it passes addresses on, without the GIL. The modules in
// gpudyno/ choose formats, streams and outputs.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "core/version.hpp"
#include "gpudyno/copy.hpp"
#include "gpudyno/sweep.hpp"
#include "tuning.hpp"

namespace nb = nanobind;

namespace gpudyno::spectrum {
namespace {

using Source = nb::ndarray<nb::ro, nb::c_contig>;
using Target = nb::ndarray<nb::c_contig>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

Stream as_stream(std::uintptr_t handle) { return std::bit_cast<Stream>(handle); }

Input input_of(const Source& samples, Format format) {
  return {samples.data(), samples.nbytes() / sample_bytes(format)};
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyObject* type = PyExc_RuntimeError;
    if (error.kind() == Error::Kind::input) type = PyExc_ValueError;
    if (error.kind() == Error::Kind::out_of_memory) type = PyExc_MemoryError;
    PyErr_SetString(type, error.what());
  }
}

void bind_options(nb::module_& module) {
  nb::enum_<Format>(module, "Format")
      .value("cu8", Format::cu8)
      .value("cs8", Format::cs8)
      .value("cs16", Format::cs16)
      .value("cf32", Format::cf32)
      .value("ru8", Format::ru8)
      .value("rs8", Format::rs8)
      .value("rs16", Format::rs16)
      .value("rf32", Format::rf32);
  nb::enum_<Scale>(module, "Scale")
      .value("raw", Scale::raw)
      .value("spectrum", Scale::spectrum)
      .value("density", Scale::density);
  nb::enum_<Detector>(module, "Detector")
      .value("local", Detector::local)
      .value("seti", Detector::seti);
  nb::enum_<Window> windows(module, "Window");
  for (std::size_t i = 0; i < window_names().size(); ++i) {
    windows.value(std::string(window_names()[i]).c_str(), static_cast<Window>(i));
  }
  nb::class_<BinRange>(module, "BinRange").def(nb::init<std::size_t, std::size_t>());
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("device", &Options::device)
      .def_rw("format", &Options::format)
      .def_rw("length", &Options::length)
      .def_rw("window", &Options::window)
      .def_rw("overlap", &Options::overlap)
      .def_rw("integrate", &Options::integrate)
      .def_rw("scale", &Options::scale)
      .def_rw("sample_rate", &Options::sample_rate)
      .def_rw("decibels", &Options::decibels)
      .def_rw("shift", &Options::shift)
      .def_rw("threshold", &Options::threshold)
      .def_rw("spikes_per_row", &Options::spikes_per_row)
      .def_rw("exclude", &Options::exclude);
  nb::class_<SweepOptions>(module, "SweepOptions")
      .def(nb::init<>())
      .def_rw("lanes", &SweepOptions::lanes)
      .def_rw("whiten", &SweepOptions::whiten)
      .def_rw("chirp", &SweepOptions::chirp)
      .def_rw("chirp_range", &SweepOptions::chirp_range)
      .def_rw("chirp_step", &SweepOptions::chirp_step)
      .def_rw("merge", &SweepOptions::merge)
      .def_rw("pulses", &SweepOptions::pulses)
      .def_rw("segment", &SweepOptions::segment)
      .def_rw("pulse_threshold", &SweepOptions::pulse_threshold)
      .def_rw("detector", &SweepOptions::detector)
      .def_rw("most_spikes", &SweepOptions::most_spikes);
  nb::class_<LaneStatus>(module, "LaneStatus")
      .def_ro("rates", &LaneStatus::rates)
      .def_ro("chirp_step", &LaneStatus::chirp_step)
      .def_ro("threshold", &LaneStatus::threshold)
      .def_ro("segment", &LaneStatus::segment)
      .def_ro("rows", &LaneStatus::rows)
      .def_ro("spoiled_rows", &LaneStatus::spoiled_rows)
      .def_ro("pulse_rates", &LaneStatus::pulse_rates)
      .def_ro("dropped_spikes", &LaneStatus::dropped_spikes);
}

void run_plan(Plan& plan, const Source& samples, const Target& spectra, std::uintptr_t stream) {
  plan.run(input_of(samples, plan.options().format),
           {.spectra = {static_cast<float*>(spectra.data()), spectra.nbytes() / sizeof(float)}},
           as_stream(stream));
}

/// The pulses if they are wanted, else the spikes.
std::pair<nb::bytearray, LaneStatus> search(SweepOptions options, const Source& samples,
                                            std::uintptr_t stream) {
  static_assert(sizeof(Hit) == 40, "HIT in _search.py mirrors it");
  std::vector<Hit> hits;
  SweepListener listener;
  (options.pulses ? listener.pulses : listener.spikes) = [&](std::size_t,
                                                             std::span<const Hit> more) {
    hits.insert(hits.end(), more.begin(), more.end());
  };
  // So that Ctrl-C ends a long sweep.
  listener.progress = [](double) {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  LaneStatus status;
  {
    const nb::gil_scoped_release released;
    const Input input = input_of(samples, options.lanes.at(0).format);
    options.most_samples = input.count;
    Sweep sweep(options, listener, as_stream(stream));
    sweep.add(input);
    sweep.finish();
    status = sweep.status(0);
  }
  return {nb::bytearray(hits.data(), hits.size() * sizeof(Hit)), status};
}

void bind_module(nb::module_& module) {
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = version();
  bind_options(module);
  // A conversion would be a hidden copy, and an output's would be lost.
  const auto as_it_is = nb::arg().noconvert();
  nb::class_<Plan>(module, "Plan")
      .def(nb::init<const Options&>(), WithoutGil())
      .def("bins", &Plan::bins)
      .def("rows", &Plan::rows)
      .def("run", run_plan, as_it_is, as_it_is, nb::arg(), WithoutGil())
      .def("wait", [](Plan& plan) { plan.wait(); }, WithoutGil());
  module.def("search", search, nb::arg(), as_it_is, nb::arg());
  module.def(
      "upload",
      [](const Target& to, const Source& from, std::uintptr_t stream) {
        upload(to.data(), from.data(), std::min(to.nbytes(), from.nbytes()), as_stream(stream));
      },
      as_it_is, as_it_is, nb::arg(), WithoutGil());
  module.def(
      "download",
      [](const Target& to, const Source& from, std::uintptr_t stream) {
        download(to.data(), from.data(), std::min(to.nbytes(), from.nbytes()), as_stream(stream));
      },
      as_it_is, as_it_is, nb::arg(), WithoutGil());
}

}  // namespace
}  // namespace gpudyno::spectrum

NB_MODULE(_native, module) {
  gpudyno::spectrum::bind_module(module);
  gpudyno::tune::bind_tuning(module);
}
