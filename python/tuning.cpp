// Lets an interpreter be one of the tuner's workers, and a program look up winners.
#include "tuning.hpp"

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "gpudyno/tuned.hpp"
#include "tune/jobs.hpp"

namespace gpudyno::tune {

void bind_tuning(nanobind::module_& module) {
  using Unlocked = nanobind::call_guard<nanobind::gil_scoped_release>;
  module.def("follow_parent", follow_parent);
  module.def(
      "serve",
      [](const std::string& parent, decltype(Interpreter::ask) ask,
         decltype(Interpreter::call) call) {
        // The process ends next, and freeing a GPU's memory piece by piece would only delay that.
        static const Jobs* const jobs = new Jobs(python_jobs({std::move(ask), std::move(call)}));
        return serve(*jobs, parent);
      },
      Unlocked());
  module.def(
      "find_tuned",
      [](const std::string& kernel, const std::string& device,
         const std::map<std::string, double>& size,
         const std::map<std::string, std::string>& defaults, const std::vector<std::string>& flags,
         const std::string& file) {
        const Tuned tuned = find_tuned({.kernel = kernel,
                                        .device = device,
                                        .size = size,
                                        .defaults = defaults,
                                        .file = file,
                                        .flags = flags});
        return std::pair(std::string(describe(tuned.match)), tuned.parameters);
      },
      Unlocked());
}

}  // namespace gpudyno::tune
