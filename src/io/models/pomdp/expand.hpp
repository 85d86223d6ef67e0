// Turns the tables of a file into the sparse rows of a model, within the size limits.
#pragma once

#include <vector>

#include "io/models/pomdp/preamble.hpp"
#include "io/models/pomdp/table.hpp"
#include "io/models/values.hpp"

namespace pinch::pomdp {

class Expander {
 public:
  Expander(const Preamble& preamble, SparseView start, const SizeLimits& limits,
           Renormalizer& renormalizer, Diagnostics& diagnostics)
      : preamble_(preamble),
        start_(start),
        limits_(limits),
        renormalizer_(renormalizer),
        diagnostics_(diagnostics) {}

  /// The rows of T or O. Reports those that are missing or do not sum to one.
  SparseMatrix distributions(Table table, Keyword which);

  /// Averages R over the next states and observations of a model that has all else.
  std::vector<double> expected_rewards(Table table, const ModelData& data);

 private:
  std::size_t count_entries(const Table& table, Index columns);
  std::size_t resolve(const TableRow& row, Index state, Index columns);
  void report_missing(Keyword which, Index action, Index first_state, std::size_t count);
  void report_sum(Keyword which, Index action, Index state, std::size_t offset);
  double reward_on_reaching(const TableRow& row, Index reached, SparseView emissions);

  const Preamble& preamble_;
  SparseView start_;
  SizeLimits limits_;
  Renormalizer& renormalizer_;
  Diagnostics& diagnostics_;
  std::size_t entries_spent_ = 0;
  std::size_t lookups_spent_ = 0;
  std::vector<Cell> cells_;
  SparseVector resolved_;
};

}  // namespace pinch::pomdp
