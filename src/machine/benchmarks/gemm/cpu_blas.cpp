#include "machine/benchmarks/gemm/cpu_blas.hpp"

#include <dlfcn.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <set>

#include "core/format.hpp"
#include "device/topology.hpp"

namespace gpudyno::gemm {
namespace {

/// A worker's first thread is bound to one core, and all of the library's would share that.
Handle<std::vector<int>*> widen_affinity(int threads) {
  std::set<int> all;
#pragma omp parallel num_threads(threads)
  {
    const std::vector<int> own = thread_affinity();
#pragma omp critical
    all.insert(own.begin(), own.end());
  }
  Handle<std::vector<int>*> before(new std::vector(thread_affinity()), [](std::vector<int>* kept) {
    set_thread_affinity(*kept);
    delete kept;
  });
  set_thread_affinity({all.begin(), all.end()});
  return before;
}

/// OpenBLAS knows CPUs by model, and gives one that is newer than itself kernels of half the rate.
/// The user's own choice stands.
SharedLibrary load_blas() {
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
  return {{"libopenblas.so.0", "libopenblasp.so.0", "libmkl_rt.so.2", "libblis.so.4",
           "libflexiblas.so.3", "libcblas.so.3", "libblas.so.3"},
          "OpenBLAS (libopenblas0)"};
}

}  // namespace

CpuBlas::CpuBlas(int threads)
    : affinity_before_(widen_affinity(threads)),
      library_(load_blas()),
      sgemm_(library_.get<Gemm<float>>("cblas_sgemm")),
      dgemm_(library_.get<Gemm<double>>("cblas_dgemm")) {
  use_threads(threads);
}

std::string CpuBlas::description() const {
  auto* const config = library_.find<const char*()>("openblas_get_config");
  auto* const kernels = library_.find<const char*()>("openblas_get_corename");
  if (config != nullptr && kernels != nullptr) {
    const std::string words = config();
    const std::string name_and_version = words.substr(0, words.find(' ', words.find(' ') + 1));
    return formatted("{} with {} kernels", name_and_version, kernels());
  }
  Dl_info found{};
  return dladdr(reinterpret_cast<void*>(sgemm_), &found) != 0 ? found.dli_fname : "CBLAS";
}

bool CpuBlas::use_threads(int threads) const {
  for (const char* name : {"openblas_set_num_threads", "MKL_Set_Num_Threads",
                           "bli_thread_set_num_threads", "flexiblas_set_num_threads"}) {
    // BLIS counts in 64 bits, and the others read the low half of the same register.
    auto* const set = library_.find<void(std::int64_t)>(name);
    if (set == nullptr) continue;
    set(threads);
    return true;
  }
  return false;
}

void CpuBlas::multiply(const Matrices& whole, const Piece& piece) const {
  const Matrices part = starting_at(whole, piece);
  const auto call = [&]<typename Real>(Gemm<Real>* gemm) {
    constexpr int by_rows = 101;
    constexpr int as_it_is = 111;
    gemm(by_rows, as_it_is, as_it_is, piece.size.m, piece.size.n, piece.size.k, 1,
         part.a.pointer<Real>(), whole.shape.k, part.b.pointer<Real>(), whole.shape.n,
         piece.step > 0 ? 1 : 0, part.c.pointer<Real>(), whole.shape.n);
  };
  if (whole.type == Type::f64) {
    call(dgemm_);
  } else {
    call(sgemm_);
  }
}

}  // namespace gpudyno::gemm
