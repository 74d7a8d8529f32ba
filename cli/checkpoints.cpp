#include "cli/checkpoints.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/all_tools.hpp"
#include "core/format.hpp"
#include "core/output_file.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

Checkpoints::Checkpoints(const Outputs& outputs, Criteria criteria, std::chrono::seconds period)
    : criteria_(std::move(criteria)),
      period_(period),
      due_(std::chrono::steady_clock::now() + period) {
  const auto add = [&](const std::optional<std::string>& name, auto render) {
    if (name && is_replaceable_file(*name)) files_.push_back({*name, render});
  };
  add(outputs.json, &Renderings::json);
  add(outputs.csv, &Renderings::csv);
  add(outputs.html, &Renderings::html);
}

void Checkpoints::save(const std::function<Result()>& so_far) {
  const auto start = std::chrono::steady_clock::now();
  if (files_.empty() || start < due_) return;
  Result result = so_far();
  result.complete = false;
  result.criteria = criteria_;
  judge(result);
  try {
    keep_earlier_files();
    const Renderings renderings = renderings_of(result, {});
    for (const File& file : files_) {
      std::string text;
      (renderings.*file.render).pour([&](std::string_view piece) { text += piece; });
      write_durable_file(file.name, text);
    }
  } catch (const Error& error) {
    if (!std::exchange(warned_, true))
      say(formatted("warning: the result so far was not saved: {}", error.what()));
  }
  // A long result or a slow disk is to take a twentieth of the time at most.
  due_ = start + std::max(period_, 20 * (std::chrono::steady_clock::now() - start));
}

void Checkpoints::keep_earlier_files() {
  for (File& file : files_) {
    if (!file.looked_for_earlier) file.earlier = keep_earlier_file(file.name);
    file.looked_for_earlier = true;
  }
}

void Checkpoints::finish(bool whole) const {
  for (const File& file : files_) {
    if (!file.earlier) continue;
    std::error_code gone;
    if (whole) {
      std::filesystem::remove(*file.earlier, gone);
    } else {
      say(formatted("'{}' is partial. What it held before is kept as '{}'.", file.name,
                    *file.earlier));
    }
  }
}

void Checkpoints::remove_files() const {
  std::error_code gone;
  for (const File& file : files_) std::filesystem::remove(file.name, gone);
}

}  // namespace gpudyno
