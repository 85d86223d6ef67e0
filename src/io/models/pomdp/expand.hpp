// Turns the tables of a file into the sparse rows of a model, within the size limits.
#pragma once

#include <vector>

#include "io/models/pomdp/preamble.hpp"
#include "io/models/pomdp/table.hpp"
#include "io/models/values.hpp"
#include "model/outcome_rewards.hpp"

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

  /// Gives a model that has all else its mean rewards, and those of single outcomes if they differ.
  void add_rewards(Table table, ModelData& data);

 private:
  /// Over the observations that can be made on reaching a state.
  struct ArrivalReward {
    double mean = 0;
    RewardRange range;
  };

  std::size_t count_entries(const Table& table, Index columns);
  std::size_t resolve(const TableRow& row, Index state, Index columns);
  void report_missing(Keyword which, Index action, Index first_state, std::size_t count);
  void report_sum(Keyword which, Index action, Index state, std::size_t offset);
  ArrivalReward reward_on_reaching(const TableRow& row, Index reached, SparseView emissions);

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
