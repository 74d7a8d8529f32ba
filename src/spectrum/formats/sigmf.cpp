// SigMF 1.x: JSON metadata beside a file of samples, or both in a tar archive.
#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::uint64_t max_sigmf_metadata = 256 * MiB;
constexpr int max_sigmf_depth = 64;
constexpr std::size_t max_sigmf_captures = 1'000'000;

/// An object's scalars, as text.
using Fields = std::map<std::string, std::string>;

/// Keeps the few fields that matter as they stream by: annotations can run to millions.
class SigmfMetadata final : public nlohmann::json::json_sax_t {
 public:
  SigmfMetadata(const Container& container, Extent where) : container_(container) {
    const std::uint64_t size = std::min(where.bytes, container.bytes->size().value_or(0));
    if (size > max_sigmf_metadata) {
      container.refuse(formatted("has metadata of over {}", format_bytes(max_sigmf_metadata)));
    }
    nlohmann::json::sax_parse(container.bytes->peek(where.offset, size), this);
  }

  Fields global;
  std::vector<Fields> captures;

  bool null() override { return true; }
  bool boolean(bool value) override { return keep(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return keep(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return keep(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return keep(text); }
  bool string(string_t& text) override { return keep(text); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_array() override { return --depth_ >= 0; }
  bool end_object() override { return --depth_ >= 0; }

  bool start_object(std::size_t /*size*/) override {
    if (depth_ == 2 && section_ == "captures") captures.emplace_back();
    if (captures.size() > max_sigmf_captures) {
      container_.refuse(formatted("has over {} captures", max_sigmf_captures));
    }
    return enter();
  }

  bool key(string_t& name) override {
    (depth_ == 1 ? section_ : key_) = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view cause = text_after(error.what(), "] ");
    container_.refuse("has metadata that is not JSON: " + std::string(cause.substr(0, 200)));
  }

 private:
  bool enter() {
    if (++depth_ > max_sigmf_depth) {
      container_.refuse(formatted("has metadata nested over {} deep", max_sigmf_depth));
    }
    return true;
  }

  bool keep(const std::string& value) {
    constexpr std::array wanted{"core:datatype",       "core:sample_rate",  "core:num_channels",
                                "core:offset",         "core:dataset",      "core:frequency",
                                "core:trailing_bytes", "core:sample_start", "core:header_bytes",
                                "core:global_index"};
    if (std::ranges::find(wanted, key_) == wanted.end()) return true;
    if (depth_ == 2 && section_ == "global") global[key_] = value;
    if (depth_ == 3 && section_ == "captures" && !captures.empty()) captures.back()[key_] = value;
    return true;
  }

  const Container& container_;
  int depth_ = 0;
  std::string section_;
  std::string key_;
};

/// Some recorders write numbers as strings, and counts as 1.0.
std::optional<double> sigmf_number(const Container& container, const Fields& fields,
                                   const std::string& key) {
  const auto found = fields.find(key);
  if (found == fields.end()) return std::nullopt;
  const std::string& text = found->second;
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || rest != text.data() + text.size() || !std::isfinite(value)) {
    container.refuse(formatted("gives {} as '{}', which is not a number", key, excerpt(text)));
  }
  return value;
}

std::uint64_t sigmf_count(const Container& container, const Fields& fields, const std::string& key,
                          double absent = 0) {
  const double value = sigmf_number(container, fields, key).value_or(absent);
  if (value < 0 || value > 0x1p62 || value != std::floor(value)) {
    container.refuse(formatted("gives {} as {}, which is not a count", key, value));
  }
  return static_cast<std::uint64_t>(value);
}

void describe_sigmf(Container& container, const Fields& global) {
  const auto type = global.find("core:datatype");
  if (type == global.end()) container.refuse("has no core:datatype in its metadata");
  const std::optional<Encoding> encoding = parse_encoding(type->second);
  if (!encoding) {
    container.refuse(formatted("has the unknown core:datatype '{}'", excerpt(type->second)));
  }
  RecordingInfo& info = container.info;
  info.kind = "SigMF";
  info.encoding = *encoding;
  info.rate = sigmf_number(container, global, "core:sample_rate");
  info.channels = sigmf_count(container, global, "core:num_channels", 1);
  if (info.channels < 1 || info.channels > max_channels) {
    container.refuse(
        formatted("gives core:num_channels as {}, not from 1 to {}", info.channels, max_channels));
  }
}

/// core:global_index numbers a capture's first sample in the receiver's own stream. One that runs
/// ahead of the samples in the file marks a loss; one that falls back, a counter that was reset.
void note_lost_samples(Container& container, const std::vector<Fields>& captures,
                       const std::vector<std::uint64_t>& starts) {
  std::vector<SampleGap>& gaps = container.info.gaps;
  std::optional<std::int64_t> lead;
  for (std::size_t i = 0; i < captures.size(); ++i) {
    const auto given = captures[i].find("core:global_index");
    std::uint64_t index = 0;
    if (given != captures[i].end()) {
      // Clocks that count from 1970 need more digits than a double has.
      index = sigmf_count(container, captures[i], given->first);
      if (given->second.find_first_not_of("0123456789") == std::string::npos)
        index = leading_number<std::uint64_t>(given->second).value_or(index);
    } else if (i == 0) {
      index = sigmf_count(container, captures[i], "core:sample_start");
    } else {
      continue;
    }
    const auto now = static_cast<std::int64_t>(index - starts[i]);
    if (lead && now > *lead) {
      const std::uint64_t lost = (gaps.empty() ? 0 : gaps.back().lost) + now - *lead;
      if (lost > std::uint64_t{1} << 62)
        container.refuse("has lost impossibly many samples by core:global_index");
      gaps.push_back({starts[i], lost});
    }
    lead = now;
  }
}

/// Cuts the captures' headers and the trailer out of `data`, and notes each change of frequency.
void place_sigmf(Container& container, const SigmfMetadata& metadata, Extent data) {
  RecordingInfo& info = container.info;
  const std::uint64_t frame = info.channels * info.encoding.parts() * info.encoding.part_bytes;
  const auto require_room = [&](bool fits, const std::string& what) {
    if (!fits) container.refuse("has metadata that contradicts its data: " + what);
  };
  const std::uint64_t trailer = sigmf_count(container, metadata.global, "core:trailing_bytes");
  require_room(trailer <= data.bytes, "core:trailing_bytes is more than the file holds");
  data.bytes -= trailer;

  // Writers disagree on whether a capture's start counts core:offset in.
  std::uint64_t origin = sigmf_count(container, metadata.global, "core:offset");
  std::uint64_t previous = 0;
  std::vector<Extent> extents;
  std::vector<std::uint64_t> starts;
  for (const Fields& capture : metadata.captures) {
    std::uint64_t start = sigmf_count(container, capture, "core:sample_start");
    if (extents.empty() && start < origin) origin = 0;
    require_room(start >= origin + previous, "its captures are out of order");
    start -= origin;
    starts.push_back(start);
    require_room(start - previous <= data.bytes / frame,
                 formatted("a capture starts at sample {}, past the end", start));
    const std::uint64_t before = (start - std::exchange(previous, start)) * frame;
    const std::uint64_t header = sigmf_count(container, capture, "core:header_bytes");
    require_room(header <= data.bytes - before, "core:header_bytes is more than the file holds");
    extents.push_back({data.offset, before});
    data = {data.offset + before + header, data.bytes - before - header};

    const auto hz = sigmf_number(container, capture, "core:frequency");
    if (hz && (info.tunings.empty() || info.tunings.back().hz != *hz)) {
      info.tunings.push_back({start, *hz});
    }
  }
  note_lost_samples(container, metadata.captures, starts);
  extents.push_back(data);
  container.set_extents(std::move(extents));
}

/// The name of a file of samples that does not follow the convention, or empty.
std::string sigmf_dataset(const Container& container, const Fields& global) {
  const auto found = global.find("core:dataset");
  if (found == global.end()) return "";
  if (found->second.find('/') != std::string::npos) {
    container.refuse(formatted("gives core:dataset as '{}'; it must name a file in the same folder",
                               excerpt(found->second)));
  }
  return found->second;
}

}  // namespace

void parse_sigmf(Container& container, const std::string& data_name) {
  const SigmfMetadata metadata(container, Extent());
  describe_sigmf(container, metadata.global);
  const std::string dataset = sigmf_dataset(container, metadata.global);
  const std::filesystem::path folder = std::filesystem::path(data_name).parent_path();
  // The user's own choice of a data file stands, even if it was renamed.
  const bool usual = dataset.empty() || data_name == container.name;
  const std::string name = usual ? data_name : ((folder.empty() ? "." : folder) / dataset).string();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(name, ignored)) {
    container.refuse(formatted("is only metadata: there is no file '{}'", name));
  }
  container.info.files.push_back(name);
  container.bytes = open_bytes(name);
  place_sigmf(container, metadata, {0, container.bytes->size().value_or(0)});
}

void parse_sigmf_archive(Container& container) {
  if (!container.bytes->seekable()) container.refuse("is an archive, which a pipe cannot carry");
  const std::vector<TarMember> members = tar_members(container);
  // Beside each file, macOS stores its attributes under a name that starts with "._".
  const auto is_metadata = [](const TarMember& member) {
    return member.name.ends_with(".sigmf-meta") &&
           !std::filesystem::path(member.name).filename().string().starts_with("._");
  };
  if (const auto count = std::ranges::count_if(members, is_metadata); count != 1) {
    container.refuse(
        formatted("is an archive of {} SigMF recordings; unpack it and name one", count));
  }
  const TarMember& meta = *std::ranges::find_if(members, is_metadata);
  const SigmfMetadata metadata(container, meta.extent);
  describe_sigmf(container, metadata.global);

  const std::string dataset = sigmf_dataset(container, metadata.global);
  std::filesystem::path name = meta.name;
  name = dataset.empty() ? name.replace_extension(".sigmf-data") : name.parent_path() / dataset;
  const auto data = std::ranges::find(members, name.string(), &TarMember::name);
  if (data == members.end()) container.refuse(formatted("lacks '{}'", excerpt(name.string())));
  place_sigmf(container, metadata, data->extent);
}

}  // namespace gpudyno::spectrum
