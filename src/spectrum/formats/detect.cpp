// Decides what an input is: by its first bytes, else by the user's word, else by its name.
#include <algorithm>
#include <array>
#include <filesystem>

#include "core/format.hpp"
#include "core/text.hpp"
#include "spectrum/formats/container.hpp"
#include "spectrum/formats/filterbank.hpp"
#include "spectrum/formats/guppi_header.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::string_view known_types =
    "cu8 (RTL-SDR), cs8 (HackRF), cs16, cf32 (GNU Radio), or any of c or r, then u, s or f, then "
    "the bits, then _be if big-endian";

/// The parts of a file's name between underscores.
std::vector<std::string> name_fields(const std::filesystem::path& path) {
  std::vector<std::string> fields(1);
  for (const char c : lower_case(path.stem().string())) {
    if (c == '_') {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

/// Gqrx writes gqrx_DATE_TIME_FREQUENCY_RATE_fc.raw, in complex floats.
std::optional<Encoding> read_gqrx_name(const std::vector<std::string>& fields,
                                       RecordingInfo& info) {
  if (fields.size() != 6 || fields[0] != "gqrx" || fields[5] != "fc") return std::nullopt;
  const auto center = leading_number<std::uint64_t>(fields[3]);
  const auto rate = leading_number<std::uint64_t>(fields[4]);
  if (center) info.tunings = {{0, static_cast<double>(*center)}};
  if (rate && *rate > 0) info.rate = static_cast<double>(*rate);
  return parse_encoding("cf32");
}

/// SDR#, SDR++ and HDSDR put the frequency into a WAV file's name.
std::vector<CenterChange> tuning_in_name(const std::vector<std::string>& fields) {
  constexpr std::array programs{"sdrsharp", "baseband", "hdsdr"};
  if (std::ranges::find(programs, fields[0]) == programs.end()) return {};
  for (const std::string& field : fields) {
    const auto value = leading_number<std::uint64_t>(field);
    if (!value) continue;
    const auto number = static_cast<double>(*value);
    if (field == formatted("{}hz", *value)) return {{0, number}};
    if (field == formatted("{}khz", *value)) return {{0, 1e3 * number}};
  }
  return {};
}

/// Metadata and data differ in their extensions' last four letters, whatever their case.
std::string sigmf_partner(const std::string& name, const std::string& ending) {
  std::string partner = name.substr(0, name.size() - 4);
  for (const char c : ending) partner += name.back() == 'A' ? static_cast<char>(c - 'a' + 'A') : c;
  return partner;
}

bool open_sigmf(Container& container, const std::string& extension, bool type_given) {
  if (extension == ".sigmf-meta") {
    parse_sigmf(container, sigmf_partner(container.name, "data"));
  } else if (extension == ".sigmf-data") {
    const std::string meta = sigmf_partner(container.name, "meta");
    std::error_code ignored;
    if (!std::filesystem::exists(meta, ignored)) {
      if (type_given) return false;
      container.refuse(formatted("lacks its metadata, '{}'; without it, give --format", meta));
    }
    container.info.files.push_back(meta);
    container.bytes = open_bytes(meta);
    parse_sigmf(container, container.name);
  } else {
    return false;
  }
  return true;
}

bool open_by_signature(Container& container, std::string_view head) {
  constexpr std::array riff_kinds{"RIFF", "RIFX", "RF64", "BW64"};
  const auto holds = [&](std::size_t at, std::string_view text) {
    return head.size() >= at && head.substr(at).starts_with(text);
  };
  if (std::ranges::find(riff_kinds, head.substr(0, 4)) != riff_kinds.end() && holds(8, "WAVE")) {
    parse_wav(container);
  } else if (holds(0, "\x93NUMPY")) {
    parse_npy(container);
  } else if (head.find("<workunit_header>") != std::string_view::npos) {
    parse_sah(container);
  } else if (holds(257, "ustar")) {
    parse_sigmf_archive(container);
  } else if (starts_with_cards(head)) {
    container.guppi = true;
  } else if (starts_as_sigproc(head) || starts_as_hdf5(head)) {
    container.refuse("is a filterbank, which a pipe cannot carry");
  } else {
    return false;
  }
  return true;
}

[[noreturn]] void refuse_unknown(const Container& container, const std::string& extension) {
  constexpr std::array packed{".gz", ".xz", ".zst", ".bz2", ".zip", ".7z", ".npz"};
  if (extension == ".wav") container.refuse("does not start with a WAV header");
  if (extension == ".npy") container.refuse("does not start with a NumPy header");
  if (extension == ".sah") container.refuse("is not a SETI@home work unit");
  if (extension == ".fil") container.refuse("does not start with SIGPROC's HEADER_START");
  if (extension == ".h5") container.refuse("does not start with HDF5's signature");
  if (extension == ".sigmf") container.refuse("is not a SigMF archive, which is a plain tar file");
  if (std::ranges::find(packed, extension) != packed.end()) {
    container.refuse("is compressed; unpack it first, or into a pipe");
  }
  container.refuse(
      formatted("is of an unknown type; for raw samples give --format: {}", known_types));
}

}  // namespace

void open_container(Container& container, const std::string& format) {
  const std::optional<Encoding> given = parse_encoding(format);
  // These are known by their contents, so naming them only sharpens the message if they are not.
  constexpr std::array with_headers{"wav", "npy", "sah", "sigmf"};
  const bool header_promised = std::ranges::count(with_headers, lower_case(format)) > 0;
  if (!format.empty() && !given && !header_promised) {
    throw Error(Error::Kind::input,
                formatted("--format '{}' is an unknown type; write {}. WAV, SigMF, NumPy, "
                          "SETI@home and telescopes' files need no --format",
                          format, known_types));
  }
  // The tools for SigMF and for GUPPI RAW take a recording's name without these.
  std::error_code ignored;
  for (const char* ending : {".sigmf-meta", ".0000.raw"}) {
    if (container.name != "-" && !std::filesystem::exists(container.name, ignored) &&
        std::filesystem::exists(container.name + ending, ignored))
      container.name += ending;
  }
  RecordingInfo& info = container.info;
  info.files = {container.name};
  container.bytes = open_bytes(container.name);
  const std::string head = container.bytes->peek(0, 512);
  if (head.empty()) container.refuse("is empty");

  const std::filesystem::path path = container.name;
  const std::string extension = lower_case(path.extension().string());
  if (open_sigmf(container, extension, given.has_value()) || open_by_signature(container, head)) {
    if (info.kind == "WAV" && info.tunings.empty())
      info.tunings = tuning_in_name(name_fields(path));
    return;
  }

  if (header_promised) refuse_unknown(container, "." + lower_case(format));
  std::optional<Encoding> encoding = read_gqrx_name(name_fields(path), info);
  if (!encoding && extension.size() > 1) encoding = parse_encoding(extension.substr(1));
  if (given) encoding = given;
  if (!encoding) refuse_unknown(container, extension);
  info.encoding = *encoding;
  container.set_extents({Extent()});
}

}  // namespace gpudyno::spectrum
