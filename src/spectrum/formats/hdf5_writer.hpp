#pragma once

#include <string>

#include "spectrum/formats/filterbank.hpp"
#include "spectrum/formats/hdf5_api.hpp"

namespace gpudyno::spectrum {

/// Breakthrough Listen's HDF5, uncompressed, so that no reader needs a plugin.
class Hdf5Writer {
 public:
  /// Writes to `path`, and calls it `name` in errors.
  Hdf5Writer(const std::string& path, std::string name, const FilterbankHeader& header,
             std::uint64_t likely_rows);

  /// Columns count on through the IFs. The part is whole rows, or lies within one IF.
  void write(const Rectangle& part, const float* values);
  /// Drops any rows past these, and closes the file.
  void finish(std::uint64_t rows);

 private:
  void check(Hid outcome) const;
  void resize(std::uint64_t rows);
  void put(Hid owner, const char* key, Hid type, const void* value) const;
  void put_text(Hid owner, const char* key, const std::string& text) const;
  void put_header(const FilterbankHeader& header) const;

  Hdf5Api& hdf5_ = Hdf5Api::load();
  std::string name_;
  std::uint64_t ifs_;
  std::uint64_t channels_;
  std::uint64_t rows_ = 0;
  Hdf5Object file_;
  Hdf5Object dataset_;
};

}  // namespace gpudyno::spectrum
