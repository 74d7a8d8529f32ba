#include "spectrum/formats/hdf5_api.hpp"

#include <cstdlib>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "spectrum/formats/bitshuffle.hpp"

namespace gpudyno::spectrum {
namespace {

/// H5Z_class2_t.
struct Hdf5Filter {
  int version;
  int id;
  unsigned encodes;
  unsigned decodes;
  const char* name;
  void* can_apply;
  void* set_local;
  std::size_t (*run)(unsigned, std::size_t, const unsigned*, std::size_t, std::size_t*, void**);
};

/// Returns 0 for a failure, as the library expects.
std::size_t undo_bitshuffle(unsigned /*flags*/, std::size_t count, const unsigned* values,
                            std::size_t bytes, std::size_t* room, void** buffer) try {
  const Hdf5Api& hdf5 = Hdf5Api::load();
  const Bitshuffle filter({values, count});
  const std::string_view chunk(static_cast<const char*>(*buffer), bytes);
  const std::size_t size = filter.decoded_bytes(chunk);
  void* plain = size <= GiB ? hdf5.H5allocate_memory(size, false) : nullptr;
  if (plain == nullptr) return 0;
  const bool sound = filter.decode(chunk, 0, {static_cast<char*>(plain), size});
  hdf5.H5free_memory(sound ? std::exchange(*buffer, plain) : plain);
  return sound ? *room = size : 0;
} catch (const std::exception&) {
  return 0;
}

/// The copy that scripts/package puts into lib/gpudyno comes first, as the system's may be too old.
SharedLibrary find_hdf5_library() try {
  return {{"libhdf5-gpudyno.so"}, "gpudyno"};
} catch (const Error&) {
  std::vector<std::string> names;
  for (const char* flavour : {"_serial", "", "_openmpi"}) {
    for (const char* version : {"103", "310", "320", "200"})
      names.push_back(std::string("libhdf5") + flavour + ".so." + version);
  }
  return {names, "libhdf5-103-1, libhdf5-310 or hdf5"};
}

SharedLibrary open_hdf5_library() {
  // Telescopes' file systems often cannot lock.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
  const SharedLibrary library = find_hdf5_library();
  // Its own clean-up crashes on a file that a full disk has kept it from closing.
  library.get<int()>("H5dont_atexit")();
  library.get<int()>("H5open")();
  library.get<int(Hid, void*, void*)>("H5Eset_auto2")(0, nullptr, nullptr);
  static const Hdf5Filter filter{1,       bitshuffle_filter, 0, 1, "bitshuffle", nullptr,
                                 nullptr, undo_bitshuffle};
  library.get<int(const void*)>("H5Zregister")(&filter);
  return library;
}

}  // namespace

Hdf5Api& Hdf5Api::load() {
  static Hdf5Api api{.library = open_hdf5_library()};
  return api;
}

Hdf5Object::~Hdf5Object() {
  if (id_ < 0) return;
  Hdf5Api& hdf5 = Hdf5Api::load();
  const std::lock_guard lock(hdf5.mutex);
  hdf5.H5Idec_ref(id_);
}

}  // namespace gpudyno::spectrum
