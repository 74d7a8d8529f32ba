#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include "cli/program.hpp"
#include "core/output_file.hpp"
#include "embedded/faulty_image.hpp"
#include "embedded/faulty_source.hpp"
#include "faulty.h"

namespace gpudyno {
namespace {

constexpr u64 elements = 4096;

void flawed(Block block, float* out, u64 count, u32 flaw) {
  const Range range = block.share(count);
  for (u64 i = range.begin; i < range.end; ++i) {
    if (i != FLAWED_ELEMENT || flaw != FLAW_SKIP)
      out[flawed_place(i, flaw)] = flawed_value(i, flaw);
  }
}

/// Each flawed kernel runs between two sound variants, on the same buffer.
void run_flaws(Bench& bench) {
  const auto kernel =
      bench.device()
          .load({embedded::faulty_source(), embedded::faulty_image(), {{"flawed", flawed}}})
          ->kernel("flawed");
  const Buffer out = bench.device().allocate(elements * sizeof(float));
  const auto declare = [&](const std::string& benchmark, const char* variant, u32 flaw) {
    const auto launch = [&, flaw] {
      bench.queue().launch(*kernel, cover(bench.spec(), elements, 64, 64),
                           {out.span(), elements, flaw});
    };
    return Case{.subject = {benchmark, variant},
                .bytes = out.bytes(),
                .headline = Headline::yes,
                .poison = [&] { bench.data().poison(out.span()); },
                .body = each_round(launch),
                .check = [&](u64) { return bench.data().check(out.span(), seeded(1), 1); },
                .deadline_seconds = flaw == FLAW_HANG ? 0.2 : 30};
  };
  const std::map<std::string, u32> flaws{{"flaw.none", FLAW_NONE},   {"flaw.skip", FLAW_SKIP},
                                         {"flaw.nan", FLAW_NAN},     {"flaw.ulps", FLAW_ULPS},
                                         {"flaw.crash", FLAW_CRASH}, {"flaw.hang", FLAW_HANG}};
  for (const auto& [name, flaw] : flaws) {
    if (!bench.wants(name)) continue;
    bench.measure({declare(name, "before", FLAW_NONE), declare(name, "flawed", flaw),
                   declare(name, "after", FLAW_NONE)});
  }
}

void crash_in_set_up(Bench& /*bench*/) { std::abort(); }

void fill_the_device(Bench& bench) { bench.device().allocate(std::size_t{1} << 50); }

/// Measures one case, and then stays in a second until it is stopped.
void stall(Bench& bench) {
  Case idle{.subject = {"stall.wait", "first"},
            .metric = Metric::latency,
            .poison = [] {},
            .body = [](u64) { usleep(100); },
            .check = [](u64) { return Check{}; },
            .clock = Clock::host};
  bench.measure({idle});
  idle.subject.variant = "second";
  idle.body = [](u64) {
    std::fputs("stalling\n", stderr);
    sleep(20);
  };
  bench.measure({idle});
}

/// A host of a cluster, which the environment makes slow, deadly, or wary of company.
void keep_pace(Bench& bench) {
  const auto is = [](const char* name) { return std::getenv(name) != nullptr; };
  if (is("FAULTY_ALONE")) {
    write_whole_file("measured-" + std::to_string(getpid()), "");
    if (mkdir("busy", 0700) != 0) std::abort();
  }
  const auto nap = [&] {
    if (is("FAULTY_DIES")) std::abort();
    usleep(is("FAULTY_SLOW") ? 100'000 : 25'000);
  };
  bench.measure({{.subject = {"memory.copy", "asleep"},
                  .bytes = 1'000'000,
                  .headline = Headline::yes,
                  .poison = [] {},
                  .body = each_round(nap),
                  .check = [](u64) { return Check{}; },
                  .clock = Clock::host}});
  rmdir("busy");
}

/// Notes when it starts and ends, and lasts as long as FAULTY_SECONDS says for its benchmark.
void pass_time(Bench& bench, const std::string& name) {
  const auto note = [&](const char* event) {
    std::ofstream("events", std::ios::app)
        << name << ' ' << bench.spec().id << ' ' << event << '\n';
  };
  const std::string all = std::getenv("FAULTY_SECONDS");
  const std::string key = (bench.spec().is_cpu() ? "cpu-" : " ") + name + "=";
  note("starts");
  if (all.find(key) != std::string::npos) {
    usleep(static_cast<useconds_t>(1e6 * std::stod(all.substr(all.find(key) + key.size()))));
  }
  bench.measure({{.subject = {name + ".time", "asleep"},
                  .metric = Metric::latency,
                  .poison = [] {},
                  .body = [](u64) {},
                  .check = [](u64) { return Check{}; },
                  .clock = Clock::host,
                  .max_rounds = 1}},
                {.warm_up_seconds = 0, .budget_seconds = 0});
  note("ends");
}

}  // namespace
}  // namespace gpudyno

int main(int count, char** arguments) {
  using namespace gpudyno;
  return run_program({arguments + 1, arguments + count},
                     {{"setup", {}, {"setup.crash"}, crash_in_set_up},
                      {"full", {}, {"full.memory"}, fill_the_device},
                      {"flaw",
                       {"flaw.none"},
                       {"flaw.skip", "flaw.nan", "flaw.ulps", "flaw.crash", "flaw.hang"},
                       run_flaws},
                      {"memory", {}, {"memory.copy"}, keep_pace},
                      {"own", {}, {"own.time"}, [](Bench& bench) { pass_time(bench, "own"); }},
                      {.name = "link",
                       .extras = {"link.time"},
                       .run = [](Bench& bench) { pass_time(bench, "link"); },
                       .shared = {"link"}},
                      {"stall", {}, {"stall.wait"}, stall}});
}
