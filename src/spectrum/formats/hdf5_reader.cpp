// Breakthrough Listen's HDF5. The library works on one thread only, so for the usual layouts it is
// only asked where the data lie, and each caller reads and unpacks its own.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/units.hpp"
#include "spectrum/formats/bitshuffle.hpp"
#include "spectrum/formats/container.hpp"
#include "spectrum/formats/filterbank.hpp"
#include "spectrum/formats/hdf5_api.hpp"

namespace gpudyno::spectrum {
namespace {

/// To find one chunk's place, the library walks through all the others.
constexpr std::uint64_t most_located_chunks = 16384;
constexpr std::uint64_t largest_hdf5_chunk = GiB;
/// Real powers hardly compress, and constant ones by about 1000.
constexpr double most_compression = 1e4;

using Coordinates = std::array<std::uint64_t, 3>;

class Hdf5File final : public Filterbank {
 public:
  Hdf5File(const std::string& file_name, std::unique_ptr<Bytes> bytes) : bytes_(std::move(bytes)) {
    name = file_name;
    const std::lock_guard lock(hdf5_.mutex);
    open_dataset();
    read_attributes();
    read_storage();
  }

  void read(const Rectangle& part, std::uint64_t product, float* into, std::size_t pitch) override {
    if (!direct_) {
      read_through_library(part, product, into, pitch);
      return;
    }
    const std::uint64_t end = part.first_column + part.columns;
    for (std::size_t row = 0; row < part.rows; ++row) {
      for (std::uint64_t at = part.first_column, count = 0; at < end; at += count) {
        count = std::min(end - at, chunk_[2] - at % chunk_[2]);
        read_directly({part.first_row + row, product, at}, count,
                      into + row * pitch + (at - part.first_column));
      }
    }
  }

 private:
  struct StoredChunk {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    unsigned skipped_filters = 0;
  };

  void open_dataset() {
    file_ = hdf5_.H5Fopen(name.c_str(), 0, Hdf5Api::defaults);
    if (file_ < 0) refuse("is an HDF5 file that is cut short or damaged");
    // A link could lead to any file of the user's.
    if (hdf5_.H5Lget_val(file_, "data", nullptr, 0, Hdf5Api::defaults) >= 0)
      refuse("has a link in place of the dataset 'data'");
    const Hdf5Object access = hdf5_.H5Pcreate(hdf5_.dataset_access);
    hdf5_.H5Pset_chunk_cache(access, 65521, 256 * MiB, 0.75);
    dataset_ = hdf5_.H5Dopen2(file_, "data", access);
    if (dataset_ < 0) refuse("is an HDF5 file without the dataset 'data', and so no filterbank");
    const Hdf5Object space = hdf5_.H5Dget_space(dataset_);
    if (hdf5_.H5Sget_simple_extent_ndims(space) != 3)
      refuse("has a dataset 'data' without the three axes time, IF and channel");
    hdf5_.H5Sget_simple_extent_dims(space, shape_.data(), nullptr);
    rows = shape_[0];
    if (rows == 0) refuse("holds no rows");
  }

  /// Negative unless it is there and holds one value.
  [[nodiscard]] Hdf5Object attribute(const char* key) const {
    Hdf5Object found = hdf5_.H5Aopen(dataset_, key, Hdf5Api::defaults);
    if (found < 0) return found;
    const Hdf5Object space = hdf5_.H5Aget_space(found);
    return hdf5_.H5Sget_simple_extent_npoints(space) == 1 ? std::move(found) : Hdf5Object();
  }

  [[nodiscard]] std::optional<double> number(const char* key) const {
    const Hdf5Object found = attribute(key);
    double value = 0;
    if (found < 0 || hdf5_.H5Aread(found, hdf5_.double_type, &value) < 0) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::string text(const char* key) const {
    const Hdf5Object found = attribute(key);
    const Hdf5Object type = found < 0 ? -1 : hdf5_.H5Aget_type(found);
    if (type < 0 || hdf5_.H5Tget_class(type) != Hdf5Api::string_class) return "";
    if (hdf5_.H5Tis_variable_str(type) > 0) {
      char* chars = nullptr;
      if (hdf5_.H5Aread(found, type, static_cast<void*>(&chars)) < 0 || chars == nullptr) return "";
      return Handle<char*>(chars, hdf5_.H5free_memory).get();
    }
    if (hdf5_.H5Tget_size(type) > 64 * KiB) return "";
    std::vector<char> chars(hdf5_.H5Tget_size(type) + 1);
    hdf5_.H5Aread(found, type, chars.data());
    return chars.data();
  }

  void read_attributes() {
    const auto required = [&](const char* key) {
      const std::optional<double> value = number(key);
      if (!value) refuse(formatted("has no number {} among the attributes of 'data'", key));
      return *value;
    };
    const auto bounded = [&](const char* key, double usual = 0) {
      const double value = number(key).value_or(usual);
      return std::abs(value) < 2e9 ? value : usual;
    };
    const auto whole = [&](const char* key, double usual = 0) {
      return static_cast<std::int32_t>(bounded(key, usual));
    };
    header = {.observation = {.source = text("source_name"),
                              .raw_file = text("rawdatafile"),
                              .start_mjd = number("tstart"),
                              .ra_hours = bounded("src_raj"),
                              .dec_degrees = bounded("src_dej"),
                              .azimuth = bounded("az_start"),
                              .zenith_angle = bounded("za_start"),
                              .telescope_id = whole("telescope_id"),
                              .machine_id = whole("machine_id"),
                              .beams = whole("nbeams", 1),
                              .beam = whole("ibeam"),
                              .barycentric = whole("barycentric")},
              .first_mhz = required("fch1"),
              .step_mhz = required("foff"),
              .row_seconds = required("tsamp"),
              .channels = shape_[2],
              .ifs = shape_[1]};
    if (whole("nfpc") > 0) header.coarse_width = whole("nfpc");
    check_header();
    for (const auto& [key, held] : {std::pair{"nchans", shape_[2]}, {"nifs", shape_[1]}}) {
      if (number(key) && number(key) != static_cast<double>(held))
        refuse(formatted("says {} = {}, but its data have {}", key, *number(key), held));
    }
  }

  /// Returns whether there is any but bitshuffle.
  bool read_filters(Hid creation) {
    bool others = false;
    for (int place = 0; place < hdf5_.H5Pget_nfilters(creation); ++place) {
      std::array<unsigned, 16> values{};
      std::size_t count = values.size();
      std::array<char, 41> label{};
      const int filter = hdf5_.H5Pget_filter2(creation, place, nullptr, &count, values.data(),
                                              label.size() - 1, label.data(), nullptr);
      if (filter == bitshuffle_filter) {
        bitshuffle_.emplace(values);
        kind += ", bitshuffle";
        continue;
      }
      others = true;
      if (hdf5_.H5Zfilter_avail(filter) <= 0) {
        refuse(
            formatted("is packed with the unknown filter {} ('{}'); bitshuffle and gzip are known",
                      filter, label.data()));
      }
    }
    return others;
  }

  void read_storage() {
    const Hdf5Object type = hdf5_.H5Dget_type(dataset_);
    const int type_class = hdf5_.H5Tget_class(type);
    stored_bits = 8 * hdf5_.H5Tget_size(type);
    if ((type_class != Hdf5Api::integer_class && type_class != Hdf5Api::float_class) ||
        stored_bits > 64)
      refuse("has a dataset 'data' that holds neither integers nor floats");
    kind = formatted("HDF5 filterbank, {}-bit", stored_bits);
    const Hdf5Object creation = hdf5_.H5Dget_create_plist(dataset_);
    const int layout = hdf5_.H5Pget_layout(creation);
    if (layout > Hdf5Api::chunked || hdf5_.H5Pget_external_count(creation) > 0)
      refuse("keeps its data in other files, which are not followed");
    const bool other_filters = read_filters(creation);
    const double bytes = static_cast<double>(rows) * static_cast<double>(shape_[1] * shape_[2]) *
                         static_cast<double>(stored_bits) / 8;
    if (bytes > most_compression * static_cast<double>(bytes_->size().value_or(0)))
      refuse(
          formatted("is too small for the {} rows of {} channels that it claims", rows, shape_[2]));

    const bool floats = hdf5_.H5Tequal(type, hdf5_.float_type) > 0;
    chunk_ = shape_;
    if (layout == Hdf5Api::contiguous) {
      whole_ = {hdf5_.H5Dget_offset(dataset_), hdf5_.H5Dget_storage_size(dataset_)};
      direct_ = floats && whole_->address != Hdf5Api::unlimited;
    }
    if (layout != Hdf5Api::chunked) return;
    hdf5_.H5Pget_chunk(creation, 3, chunk_.data());
    double chunk_bytes = static_cast<double>(stored_bits) / 8;
    for (const std::uint64_t extent : chunk_) chunk_bytes *= static_cast<double>(extent);
    if (chunk_bytes == 0 || chunk_bytes > largest_hdf5_chunk)
      refuse(formatted("has chunks that are empty or over {}", format_bytes(largest_hdf5_chunk)));
    const std::uint64_t chunks =
        ceil_div(rows, chunk_[0]) * ceil_div(shape_[1], chunk_[1]) * ceil_div(shape_[2], chunk_[2]);
    direct_ = floats && !other_filters && chunks <= most_located_chunks &&
              (!bitshuffle_ || chunk_[0] * chunk_[1] == 1);
  }

  StoredChunk locate(const Coordinates& corner) {
    if (whole_) return *whole_;
    const std::lock_guard lock(hdf5_.mutex);
    const auto [place, fresh] = located_.try_emplace(corner);
    StoredChunk& chunk = place->second;
    if (fresh && hdf5_.H5Dget_chunk_info_by_coord(dataset_, corner.data(), &chunk.skipped_filters,
                                                  &chunk.address, &chunk.bytes) < 0)
      refuse("has a damaged index of its chunks");
    return chunk;
  }

  /// Of one chunk.
  void read_directly(const Coordinates& first, std::size_t count, float* into) {
    Coordinates corner{};
    std::uint64_t offset = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      corner[axis] = round_down(first[axis], chunk_[axis]);
      offset = offset * chunk_[axis] + first[axis] % chunk_[axis];
    }
    offset *= sizeof(float);
    const StoredChunk chunk = locate(corner);
    const std::span bytes(reinterpret_cast<char*>(into), count * sizeof(float));
    bool sound = chunk.address < Extent::to_the_end;
    if (chunk.bytes == 0) {
      std::ranges::fill(bytes, 0);  // It was never written.
      return;
    }
    if (bitshuffle_ && chunk.skipped_filters == 0) {
      thread_local std::vector<char> packed;
      packed.resize(std::min(chunk.bytes, 2 * chunk_[2] * sizeof(float) + KiB));
      sound = sound && bytes_->read(chunk.address, packed) == chunk.bytes &&
              bitshuffle_->decode({packed.data(), packed.size()}, offset, bytes);
    } else {
      sound = sound && offset + bytes.size() <= chunk.bytes &&
              bytes_->read(chunk.address + offset, bytes) == bytes.size();
    }
    if (!sound)
      refuse(formatted("has damaged data in row {}, from channel {}", first[0], corner[2]));
  }

  void read_through_library(const Rectangle& part, std::uint64_t product, float* into,
                            std::size_t pitch) {
    const std::lock_guard lock(hdf5_.mutex);
    const Coordinates start{part.first_row, product, part.first_column};
    const Coordinates count{part.rows, 1, part.columns};
    const Coordinates room{part.rows, 1, std::max(pitch, part.columns)};
    const Coordinates origin{};
    const Hdf5Object stored = hdf5_.H5Dget_space(dataset_);
    const Hdf5Object memory = hdf5_.H5Screate_simple(3, room.data(), nullptr);
    hdf5_.H5Sselect_hyperslab(stored, 0, start.data(), nullptr, count.data(), nullptr);
    hdf5_.H5Sselect_hyperslab(memory, 0, origin.data(), nullptr, count.data(), nullptr);
    if (hdf5_.H5Dread(dataset_, hdf5_.float_type, memory, stored, Hdf5Api::defaults, into) < 0)
      refuse(formatted("has damaged data from row {} and channel {} on", start[0], start[2]));
  }

  Hdf5Api& hdf5_ = Hdf5Api::load();
  std::unique_ptr<Bytes> bytes_;
  Hdf5Object file_;
  Hdf5Object dataset_;
  Coordinates shape_{};
  Coordinates chunk_{};
  bool direct_ = false;
  std::optional<Bitshuffle> bitshuffle_;
  std::optional<StoredChunk> whole_;  // A contiguous dataset is its one chunk.
  std::map<Coordinates, StoredChunk> located_;
};

}  // namespace

std::unique_ptr<Filterbank> open_hdf5(const std::string& name, std::unique_ptr<Bytes> bytes) {
  return std::make_unique<Hdf5File>(name, std::move(bytes));
}

}  // namespace gpudyno::spectrum
