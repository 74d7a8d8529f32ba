// The header of NumPy's .npy files, versions 1 to 3.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gpudyno {

struct NpyHeader {
  /// "<c8", or for records "[('re','<i2'),('im','<i2')]". Without white space.
  std::string type;
  std::vector<std::uint64_t> shape;
  bool fortran_order = false;
  std::uint64_t data_offset = 0;
};

/// `peek` gives so many bytes from an offset on, or those that there are; offsets never go back.
/// Throws an input Error that starts with `subject`, such as "'a.npy' ".
NpyHeader read_npy_header(const std::function<std::string(std::uint64_t, std::size_t)>& peek,
                          const std::string& subject);

}  // namespace gpudyno
