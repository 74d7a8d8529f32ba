#include "spectrum/stream/spectra_file.hpp"

#include "core/format.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t npy_header_bytes = 128;

std::string npy_header(std::uint64_t rows, std::size_t bins) {
  std::string header{"\x93NUMPY\x01\x00\x76\x00", 10};
  static_assert(npy_header_bytes == 10 + 0x76);
  header +=
      formatted("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, bins);
  header.resize(npy_header_bytes - 1, ' ');
  return header + '\n';
}

}  // namespace

SpectraFile::SpectraFile(const std::string& name, std::size_t bins,
                         std::optional<std::uint64_t> rows)
    : file_(name), bins_(bins) {
  if (file_.seekable()) {
    file_.write(std::string(npy_header_bytes, '\0'));
  } else if (rows) {
    file_.write(npy_header(*rows, bins));
  } else {
    spool_.emplace();
  }
}

void SpectraFile::write(std::span<const float> rows) {
  const std::string_view bytes(reinterpret_cast<const char*>(rows.data()), rows.size_bytes());
  if (spool_) {
    spool_->write(bytes);
  } else {
    file_.write(bytes);
  }
  rows_ += rows.size() / bins_;
}

void SpectraFile::finish() {
  if (file_.seekable()) file_.overwrite(0, npy_header(rows_, bins_));
  if (!spool_) return;
  file_.write(npy_header(rows_, bins_));
  spool_->copy_to(file_);
}

}  // namespace gpudyno::spectrum
