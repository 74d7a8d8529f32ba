#include "spectrum/stream/spectra_file.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/format.hpp"
#include "core/text.hpp"

namespace gpudyno::spectrum {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t npy_header_bytes = 128;
/// A shorter piece of a row is not worth a call of the system.
constexpr std::size_t least_early_bins = 16384;

// A recording of 32-bit reals has one dimension, or two columns.
bool is_our_npy(std::string_view head) {
  constexpr std::string_view start = "{'descr':'<f4','fortran_order':False,'shape':(";
  const std::size_t at = head.find(start);
  if (!head.starts_with("\x93NUMPY") || at == std::string_view::npos) return false;
  const std::string shape(head.substr(at + start.size(), 64));
  const std::size_t comma = shape.rfind(',', shape.find(')'));
  return comma != std::string::npos && std::strtoull(&shape[comma + 1], nullptr, 10) > 2;
}

// No other writer has these keys in this order.
bool is_our_sigproc(std::string_view head) {
  return starts_as_sigproc(head) && contains(head, "data_type\1\0\0\0\x0b\0\0\0barycentric"sv) &&
         contains(head, "nbits\0\0\0\0\0\0HEADER_END"sv);
}

bool is_our_hdf5(std::string_view head) {
  return head.starts_with("\x89HDF") && contains(head, "WRITER") && contains(head, "gpudyno");
}

}  // namespace

SpectraFormat spectra_format(const std::string& name) {
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  if (extension == ".fil") return SpectraFormat::sigproc;
  return extension == ".h5" || extension == ".hdf5" ? SpectraFormat::hdf5 : SpectraFormat::npy;
}

FileKind spectra_file_kind(const std::string& name) {
  const SpectraFormat format = spectra_format(name);
  if (format == SpectraFormat::npy) return {"a file of spectra", is_our_npy};
  return {"a filterbank that gpudyno wrote",
          format == SpectraFormat::hdf5 ? is_our_hdf5 : is_our_sigproc};
}

SpectraFile::SpectraFile(const std::string& name, FilterbankHeader header,
                         std::optional<std::uint64_t> rows)
    : file_(name),
      format_(spectra_format(name)),
      header_(std::move(header)),
      head_bytes_(head(0).size()) {
  if (format_ == SpectraFormat::hdf5) {
    if (!file_.seekable())
      throw Error(Error::Kind::input, formatted("HDF5 needs a plain file, and '{}' is none", name));
    hdf5_.emplace(file_.temporary(), name, header_, rows.value_or(Hdf5Api::unlimited));
  } else if (!file_.seekable() && (rows || format_ == SpectraFormat::sigproc)) {
    file_.write(head(rows.value_or(0)));
  } else if (!file_.seekable()) {
    spool_.emplace();
  }
}

std::string SpectraFile::head(std::uint64_t rows) const {
  if (format_ == SpectraFormat::sigproc) return sigproc_header(header_);
  std::string text{"\x93NUMPY\x01\x00\x76\x00", 10};
  static_assert(npy_header_bytes == 10 + 0x76);
  text += formatted("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}{}), }}", rows,
                    header_.ifs > 1 ? formatted("{}, ", header_.ifs) : "", header_.channels);
  text.resize(npy_header_bytes - 1, ' ');
  return text + '\n';
}

bool SpectraFile::goes_early(const RowBatch& rows) const {
  return file_.seekable() && !hdf5_ && rows.spectra.size() >= least_early_bins &&
         (rows.count == 1 || rows.bins() == width());
}

/// The part is whole rows, or lies in one.
void SpectraFile::put(const Rectangle& part, const float* values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values),
                               part.rows * part.columns * sizeof(float));
  if (hdf5_) {
    hdf5_->write(part, values);
  } else if (file_.seekable()) {
    file_.write_at(head_bytes_ + (part.first_row * width() + part.first_column) * sizeof(float),
                   bytes);
  } else if (spool_) {
    spool_->write(bytes);
  } else {
    file_.write(bytes);
  }
}

void SpectraFile::write_early(const RowBatch& rows) {
  if (goes_early(rows))
    put({rows.first, rows.count, rows.first_bin, rows.bins()}, rows.spectra.data());
}

void SpectraFile::write(const RowBatch& rows) {
  const std::size_t bins = rows.bins();
  const bool last = rows.first_bin + bins == width();
  if (last) rows_ += rows.count;
  if (goes_early(rows)) return;
  if (bins == width() || (rows.count == 1 && bins >= least_early_bins)) {
    put({rows.first, rows.count, rows.first_bin, bins}, rows.spectra.data());
    return;
  }
  assembled_.resize(rows.count * width());
  for (std::size_t row = 0; row < rows.count; ++row)
    std::copy_n(&rows.spectra[row * bins], bins, &assembled_[row * width() + rows.first_bin]);
  if (last) put({rows.first, rows.count, 0, width()}, assembled_.data());
}

void SpectraFile::finish() {
  if (hdf5_) {
    hdf5_->finish(rows_);
  } else if (file_.seekable()) {
    file_.write_at(0, head(rows_));
    // After an interrupt, workers may have written rows beyond the last whole one.
    file_.truncate(head_bytes_ + rows_ * width() * sizeof(float));
  } else if (spool_) {
    file_.write(head(rows_));
    spool_->copy_to(file_);
  }
}

}  // namespace gpudyno::spectrum
