// Finding how many rows each part of a hybrid job should get.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpudyno {

/// An entry for each part: each rank's CPU, and each GPU.
using Rows = std::vector<std::uint64_t>;
using RowRates = std::vector<double>;  ///< Rows a second; zero for a part that is left out.

/// Does the job with these rows, and returns each part's seconds.
using TrySplit = std::function<std::vector<double>(const Rows&)>;

/// Gives the parts in `used` more and more rows, until that takes `seconds` or they have
/// `most_rows`.
RowRates find_rates(const std::vector<bool>& used, std::uint64_t most_rows, double seconds,
                    const TrySplit& attempt);

/// Corrects the rates by trying them: parts slow each other down, and each has a fixed cost.
RowRates balance_rates(std::uint64_t rows, RowRates rates, const TrySplit& attempt);

/// For the CPU and the GPUs at once, from the rates of each alone. The weaker side gets its
/// balanced share, or somewhat less, or nothing if any share would only hold up the stronger.
RowRates mix_rates(std::uint64_t rows, const RowRates& cpu, const RowRates& gpus,
                   const TrySplit& attempt);

}  // namespace gpudyno
