// The calls of the HDF5 library that we use, from 1.10.5 on. It is loaded when the first such file
// is met: with what it depends on, it would double the time that the program takes to start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "core/shared_library.hpp"

namespace gpudyno::spectrum {

using Hid = std::int64_t;

/// Hold `mutex` around every call: few builds of the library are safe for threads.
struct Hdf5Api {
  using Sizes = const std::uint64_t*;
  static constexpr Hid defaults = 0;
  static constexpr std::uint64_t unlimited = ~std::uint64_t{0};
  enum : std::uint8_t { integer_class = 0, float_class = 1, string_class = 3 };
  enum : std::uint8_t { contiguous = 1, chunked = 2 };

  /// Throws an unavailable Error that names the package.
  static Hdf5Api& load();

  std::recursive_mutex mutex;
  SharedLibrary library;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a declarator and a type
#define GPUDYNO_HDF5(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = library.get<__VA_ARGS__>(#name)
  GPUDYNO_HDF5(H5Idec_ref, int(Hid));
  GPUDYNO_HDF5(H5allocate_memory, void*(std::size_t, bool));
  GPUDYNO_HDF5(H5free_memory, int(void*));
  GPUDYNO_HDF5(H5Fopen, Hid(const char*, unsigned, Hid));
  GPUDYNO_HDF5(H5Fcreate, Hid(const char*, unsigned, Hid, Hid));
  GPUDYNO_HDF5(H5Fflush, int(Hid, int));
  GPUDYNO_HDF5(H5Lget_val, int(Hid, const char*, void*, std::size_t, Hid));
  GPUDYNO_HDF5(H5Dopen2, Hid(Hid, const char*, Hid));
  GPUDYNO_HDF5(H5Dcreate2, Hid(Hid, const char*, Hid, Hid, Hid, Hid, Hid));
  GPUDYNO_HDF5(H5Dget_space, Hid(Hid));
  GPUDYNO_HDF5(H5Dget_type, Hid(Hid));
  GPUDYNO_HDF5(H5Dget_create_plist, Hid(Hid));
  GPUDYNO_HDF5(H5Dget_offset, std::uint64_t(Hid));
  GPUDYNO_HDF5(H5Dget_storage_size, std::uint64_t(Hid));
  GPUDYNO_HDF5(H5Dget_chunk_info_by_coord,
               int(Hid, Sizes, unsigned*, std::uint64_t*, std::uint64_t*));
  GPUDYNO_HDF5(H5Dset_extent, int(Hid, Sizes));
  GPUDYNO_HDF5(H5Dread, int(Hid, Hid, Hid, Hid, Hid, void*));
  GPUDYNO_HDF5(H5Dwrite, int(Hid, Hid, Hid, Hid, Hid, const void*));
  GPUDYNO_HDF5(H5Aopen, Hid(Hid, const char*, Hid));
  GPUDYNO_HDF5(H5Acreate2, Hid(Hid, const char*, Hid, Hid, Hid, Hid));
  GPUDYNO_HDF5(H5Aget_type, Hid(Hid));
  GPUDYNO_HDF5(H5Aget_space, Hid(Hid));
  GPUDYNO_HDF5(H5Aread, int(Hid, Hid, void*));
  GPUDYNO_HDF5(H5Awrite, int(Hid, Hid, const void*));
  GPUDYNO_HDF5(H5Screate_simple, Hid(int, Sizes, Sizes));
  GPUDYNO_HDF5(H5Sget_simple_extent_ndims, int(Hid));
  GPUDYNO_HDF5(H5Sget_simple_extent_dims, int(Hid, std::uint64_t*, std::uint64_t*));
  GPUDYNO_HDF5(H5Sget_simple_extent_npoints, std::int64_t(Hid));
  GPUDYNO_HDF5(H5Sselect_hyperslab, int(Hid, int, Sizes, Sizes, Sizes, Sizes));
  GPUDYNO_HDF5(H5Tcopy, Hid(Hid));
  GPUDYNO_HDF5(H5Tequal, int(Hid, Hid));
  GPUDYNO_HDF5(H5Tget_class, int(Hid));
  GPUDYNO_HDF5(H5Tget_size, std::size_t(Hid));
  GPUDYNO_HDF5(H5Tset_size, int(Hid, std::size_t));
  GPUDYNO_HDF5(H5Tset_cset, int(Hid, int));
  GPUDYNO_HDF5(H5Tis_variable_str, int(Hid));
  GPUDYNO_HDF5(H5Pcreate, Hid(Hid));
  GPUDYNO_HDF5(H5Pget_layout, int(Hid));
  GPUDYNO_HDF5(H5Pget_external_count, int(Hid));
  GPUDYNO_HDF5(H5Pget_chunk, int(Hid, int, std::uint64_t*));
  GPUDYNO_HDF5(H5Pset_chunk, int(Hid, int, Sizes));
  GPUDYNO_HDF5(H5Pset_chunk_cache, int(Hid, std::size_t, std::size_t, double));
  GPUDYNO_HDF5(H5Pset_fill_time, int(Hid, int));
  GPUDYNO_HDF5(H5Pget_nfilters, int(Hid));
  GPUDYNO_HDF5(H5Pget_filter2, int(Hid, unsigned, unsigned*, std::size_t*, unsigned*, std::size_t,
                                   char*, unsigned*));
  GPUDYNO_HDF5(H5Zfilter_avail, int(int));
#undef GPUDYNO_HDF5

  // The library fills these in when it is opened.
  const Hid& float_type = *library.get<Hid>("H5T_NATIVE_FLOAT_g");
  const Hid& double_type = *library.get<Hid>("H5T_NATIVE_DOUBLE_g");
  const Hid& integer_type = *library.get<Hid>("H5T_NATIVE_INT64_g");
  const Hid& string_type = *library.get<Hid>("H5T_C_S1_g");
  const Hid& dataset_creation = *library.get<Hid>("H5P_CLS_DATASET_CREATE_ID_g");
  const Hid& dataset_access = *library.get<Hid>("H5P_CLS_DATASET_ACCESS_ID_g");
};

/// Owns a file, dataset, attribute, space, type or list. A negative one stands for a failure.
class Hdf5Object {
 public:
  Hdf5Object(Hid id = -1) : id_(id) {}
  Hdf5Object(Hdf5Object&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Hdf5Object& operator=(Hdf5Object&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Object();

  operator Hid() const { return id_; }

 private:
  Hid id_;
};

}  // namespace gpudyno::spectrum
