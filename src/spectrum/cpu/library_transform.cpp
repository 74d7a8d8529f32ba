#include "spectrum/cpu/transform.hpp"
#include "spectrum/cpu/wide_fft.hpp"

namespace gpudyno::spectrum::cpu {
namespace {

class LibraryTransform final : public Transform {
 public:
  explicit LibraryTransform(const Setup& setup)
      : length_(setup.options.length), window_(setup.window), fft_(length_) {}

  [[nodiscard]] std::size_t work_bytes() const override { return 2 * fft_.room() * sizeof(Wide); }

  void power(const float* samples, std::byte* work, float* power, bool add) const override {
    auto* in = reinterpret_cast<Wide*>(work);
    Wide* out = in + fft_.room();
    for (std::size_t n = 0; n < length_; ++n) {
      in[n] = Wide(samples[2 * n], samples[2 * n + 1]) * (window_.empty() ? 1.0 : window_[n]);
    }
    fft_.run(in, out);
    for (std::size_t k = 0; k < length_; ++k) {
      power[k] = static_cast<float>(std::norm(out[k])) + (add ? power[k] : 0);
    }
  }

 private:
  std::size_t length_;
  const std::vector<float>& window_;
  WideFft fft_;
};

}  // namespace

std::unique_ptr<Transform> make_library_transform(const Setup& setup) {
  return std::make_unique<LibraryTransform>(setup);
}

}  // namespace gpudyno::spectrum::cpu
