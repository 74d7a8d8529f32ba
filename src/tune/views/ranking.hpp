// What the terminal and the page both say of a sweep.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "result/result.hpp"
#include "view/table.hpp"

namespace gpudyno {

/// The configurations of one sweep. The Result must outlive it.
class Ranking {
 public:
  Ranking(const Result& result, const Tuning& tuning);

  /// The winner, then by time.
  [[nodiscard]] const std::vector<const Measurement*>& right() const { return right_; }
  [[nodiscard]] const std::vector<const Measurement*>& failures() const { return failures_; }
  /// Those that differ between the configurations. "kernel" is the variant.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

  static Value value_of(const Subject& subject, const std::string& parameter);
  /// "BLOCK=256 ITEMS=4"
  [[nodiscard]] std::string label(const Subject& subject) const;

  /// "power, n=1024, on cuda:0 NVIDIA H100"
  [[nodiscard]] std::string title() const;
  /// How many were tried, and how they fared.
  [[nodiscard]] std::string tally() const;
  /// A row of titles, the first `most` right configurations, and the baseline.
  [[nodiscard]] std::vector<Row> table(std::size_t most) const;
  [[nodiscard]] std::string alignment() const;
  /// The winner, its ties, its gain, what binds it and how to use it: a word and a sentence each.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> conclusions() const;

 private:
  [[nodiscard]] Row row(const Measurement& one) const;
  [[nodiscard]] std::string describe_ties() const;
  [[nodiscard]] std::string describe_gain() const;
  [[nodiscard]] std::string describe_bound(const Measurement& winner) const;

  const Result* result_;
  const Tuning* tuning_;
  std::vector<const Measurement*> right_;
  std::vector<const Measurement*> failures_;
  std::vector<std::string> parameters_;
};

}  // namespace gpudyno
