#include "spectrum/formats/hdf5_writer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {

Hdf5Writer::Hdf5Writer(const std::string& path, std::string name, const FilterbankHeader& header,
                       std::uint64_t likely_rows)
    : name_(std::move(name)), ifs_(header.ifs), channels_(header.channels) {
  constexpr unsigned truncate = 2;
  constexpr int never_fill = 1;
  constexpr std::uint64_t chunk_floats = 1 << 20;
  const std::lock_guard lock(hdf5_.mutex);
  file_ = hdf5_.H5Fcreate(path.c_str(), truncate, Hdf5Api::defaults, Hdf5Api::defaults);
  check(file_);
  put_text(file_, "CLASS", "FILTERBANK");
  put_text(file_, "VERSION", "2.0");
  put_text(file_, "WRITER", "gpudyno");

  const std::array<std::uint64_t, 3> shape{0, ifs_, channels_};
  const std::array<std::uint64_t, 3> most{Hdf5Api::unlimited, ifs_, channels_};
  const std::array<std::uint64_t, 3> chunk{
      std::max<std::uint64_t>(std::min(chunk_floats / 4 / channels_, likely_rows), 1), 1,
      std::min(channels_, chunk_floats)};
  const Hdf5Object space = hdf5_.H5Screate_simple(3, shape.data(), most.data());
  const Hdf5Object creation = hdf5_.H5Pcreate(hdf5_.dataset_creation);
  hdf5_.H5Pset_chunk(creation, 3, chunk.data());
  hdf5_.H5Pset_fill_time(creation, never_fill);
  dataset_ = hdf5_.H5Dcreate2(file_, "data", hdf5_.float_type, space, Hdf5Api::defaults, creation,
                              Hdf5Api::defaults);
  check(dataset_);
  put_header(header);
}

void Hdf5Writer::check(Hid outcome) const {
  if (outcome >= 0) return;
  throw Error(Error::Kind::failure,
              formatted("cannot write '{}': {}", name_, system_message(errno)));
}

void Hdf5Writer::put(Hid owner, const char* key, Hid type, const void* value) const {
  const Hdf5Object scalar = hdf5_.H5Screate_simple(0, nullptr, nullptr);
  const Hdf5Object attribute =
      hdf5_.H5Acreate2(owner, key, type, scalar, Hdf5Api::defaults, Hdf5Api::defaults);
  check(hdf5_.H5Awrite(attribute, type, value));
}

void Hdf5Writer::put_text(Hid owner, const char* key, const std::string& text) const {
  constexpr int utf8 = 1;
  const Hdf5Object type = hdf5_.H5Tcopy(hdf5_.string_type);
  hdf5_.H5Tset_size(type, Hdf5Api::unlimited);
  hdf5_.H5Tset_cset(type, utf8);
  const char* const chars = text.c_str();
  put(owner, key, type, static_cast<const void*>(&chars));
}

void Hdf5Writer::put_header(const FilterbankHeader& header) const {
  const auto whole = [&](const char* key, std::int64_t value) {
    put(dataset_, key, hdf5_.integer_type, &value);
  };
  const auto real = [&](const char* key, double value) {
    put(dataset_, key, hdf5_.double_type, &value);
  };
  const Observation& observation = header.observation;
  put_text(dataset_, "source_name", observation.source.empty() ? "unknown" : observation.source);
  if (!observation.raw_file.empty()) put_text(dataset_, "rawdatafile", observation.raw_file);
  whole("telescope_id", observation.telescope_id);
  whole("machine_id", observation.machine_id);
  whole("data_type", 1);
  whole("barycentric", observation.barycentric);
  whole("nbeams", observation.beams);
  whole("ibeam", observation.beam);
  real("src_raj", observation.ra_hours);
  real("src_dej", observation.dec_degrees);
  real("az_start", observation.azimuth);
  real("za_start", observation.zenith_angle);
  real("tstart", observation.start_mjd.value_or(0));
  real("tsamp", header.row_seconds);
  real("fch1", header.first_mhz);
  real("foff", header.step_mhz);
  whole("nchans", static_cast<std::int64_t>(channels_));
  whole("nifs", static_cast<std::int64_t>(ifs_));
  whole("nbits", 32);
  if (header.coarse_width) whole("nfpc", static_cast<std::int64_t>(*header.coarse_width));
}

void Hdf5Writer::resize(std::uint64_t rows) {
  const std::array<std::uint64_t, 3> shape{rows_ = rows, ifs_, channels_};
  check(hdf5_.H5Dset_extent(dataset_, shape.data()));
}

void Hdf5Writer::write(const Rectangle& part, const float* values) {
  const std::lock_guard lock(hdf5_.mutex);
  if (part.first_row + part.rows > rows_) resize(part.first_row + part.rows);
  const std::uint64_t columns = std::min<std::uint64_t>(part.columns, channels_);
  const std::array<std::uint64_t, 3> start{part.first_row, part.first_column / channels_,
                                           part.first_column % channels_};
  const std::array<std::uint64_t, 3> count{part.rows, part.columns / columns, columns};
  const Hdf5Object stored = hdf5_.H5Dget_space(dataset_);
  const Hdf5Object memory = hdf5_.H5Screate_simple(3, count.data(), nullptr);
  hdf5_.H5Sselect_hyperslab(stored, 0, start.data(), nullptr, count.data(), nullptr);
  check(hdf5_.H5Dwrite(dataset_, hdf5_.float_type, memory, stored, Hdf5Api::defaults, values));
}

void Hdf5Writer::finish(std::uint64_t rows) {
  const std::lock_guard lock(hdf5_.mutex);
  resize(rows);
  check(hdf5_.H5Fflush(file_, 0));
  dataset_ = Hdf5Object();
  file_ = Hdf5Object();
}

}  // namespace gpudyno::spectrum
