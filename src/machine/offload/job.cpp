#include "machine/offload/job.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::offload {
namespace {

enum class Zero : std::uint8_t { refused, allowed };

double parse_amount(const char* option, const std::string& word, const std::string& noun,
                    Zero zero) {
  UnitFactors units{{"", 1}, {noun, 1}};
  const std::string prefixes = "kmgtp";
  for (std::size_t i = 0; i < prefixes.size(); ++i) {
    const std::string prefix(1, prefixes[i]);
    units[prefix] = units[prefix + noun] = std::pow(1000, i + 1);
    if (noun == "b") units[prefix + "ib"] = std::pow(1024, i + 1);
  }
  const double amount = read_quantity(word, units).value_or(-1);
  if ((amount >= 1 && amount <= 1e24) || (amount == 0 && zero == Zero::allowed)) return amount;
  refuse_value(option, word,
               formatted("{} from {} to 1e24, such as {}", noun == "b" ? "bytes" : "a count",
                         zero == Zero::allowed ? 0 : 1,
                         noun == "b" ? "4096, 2e9, 64MiB or 1.5GB" : "1000, 2e9 or 137G"));
}

double parse_time(const char* option, const std::string& word) {
  const double seconds = parse_seconds(option, word);
  if (seconds < 1e-12 || seconds > 1e12) refuse_value(option, word, "from 1e-12 to 1e12 seconds");
  return seconds;
}

void read_work(OffloadJob& job, const JobWords& words) {
  const bool described =
      words.operations || words.up || words.down || words.touched || words.growth;
  if (int{described} + int{words.product.has_value()} + int{words.add.has_value()} != 1) {
    throw Error(Error::Kind::input,
                "describe the job in one way: by --product, by --add, or by --operations, --up, "
                "--down and --touched");
  }
  const double element = job.type == "f64" ? 8 : 4;
  const double input = job.type.ends_with("16") ? 2 : element;
  if (words.product) {
    job.gemm_size = gemm::Shape::parse("--product", *words.product);
    job.operations = job.gemm_size->flops();
    job.up = input * job.gemm_size->input_elements();
    job.down = element * job.gemm_size->output_elements();
    job.growth = 1.5;
  } else if (words.add) {
    job.down = parse_amount("--add", *words.add, "b", Zero::refused);
    job.up = 2 * job.down;
    job.operations = job.down / input;
  }
  job.held = job.touched = job.up + job.down;
  if (!described) return;

  if (words.operations)
    job.operations = parse_amount("--operations", *words.operations, "flop", Zero::refused);
  if (words.up) job.up = parse_amount("--up", *words.up, "b", Zero::allowed);
  if (words.down) job.down = parse_amount("--down", *words.down, "b", Zero::allowed);
  job.touched = words.touched ? parse_amount("--touched", *words.touched, "b", Zero::refused)
                              : job.up + job.down;
  // The answer may overwrite the input.
  job.held = std::max(job.up, job.down);
  if (job.operations + job.touched == 0) {
    throw Error(Error::Kind::input, "the job does nothing: give --operations, or some bytes");
  }
  if (!words.growth) return;
  job.growth = read_quantity(*words.growth).value_or(0);
  if (job.growth < 1 || job.growth > 4)
    refuse_value("--growth", *words.growth, "a power from 1 to 4");
}

void read_times(OffloadJob& job, const JobWords& words) {
  if (words.cpu_time) job.cpu_seconds = parse_time("--cpu-time", *words.cpu_time);
  if (words.share) job.share = parse_share("--share", *words.share);
  if (!words.program_time) return;
  if (!job.cpu_seconds || job.share) {
    throw Error(Error::Kind::input, "--program-time goes with --cpu-time, in place of --share");
  }
  job.share = job.reuse * *job.cpu_seconds / parse_time("--program-time", *words.program_time);
  if (*job.share > 1 + 1e-9)
    refuse_value("--program-time", *words.program_time, "at least the job's own time");
  job.share = std::min(*job.share, 1.0);
}

}  // namespace

OffloadJob OffloadJob::scaled(double factor) const {
  OffloadJob other = *this;
  for (double* bytes : {&other.up, &other.down, &other.touched, &other.held}) *bytes *= factor;
  other.operations *= std::pow(factor, growth);
  if (other.cpu_seconds) *other.cpu_seconds *= std::pow(factor, growth);
  return other;
}

OffloadJob parse_job(const JobWords& words) {
  OffloadJob job;
  job.type = parse_choice("--type", words.type.value_or(job.type),
                          {"f32", "f64", "tf32", "f16", "bf16", "i32"});
  job.host_memory = parse_choice("--host-memory", words.host_memory.value_or(job.host_memory),
                                 {"pinned", "pageable", "staged"});
  job.plain_fma = parse_choice("--like", words.like.value_or(words.add ? "fma" : "product"),
                               {"product", "fma"}) == "fma";
  if (words.reuse) job.reuse = parse_amount("--reuse", *words.reuse, "x", Zero::refused);
  read_work(job, words);
  read_times(job, words);
  return job;
}

}  // namespace gpudyno::offload
