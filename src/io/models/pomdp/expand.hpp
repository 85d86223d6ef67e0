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

  /// Names this step in messages from now on.
  void begin_step(Index step) { step_ = step; }

  // Each of these takes a table that is indexed.

  /// The rows that R forbids whatever the outcome; empty if there are none.
  std::vector<bool> forbidden_outright(const Table& rewards) const;

  /// The rows of T or O. Reports those that do not sum to one, unless they are empty and `spare`.
  SparseMatrix distributions(const Table& table, Keyword which, const std::vector<bool>& spare);

  /// Gives a model that has all else its mean rewards, and those of single outcomes if they differ.
  void add_rewards(Table table, ModelData& data);

 private:
  /// Over the outcomes of a step, or the observations that can be made on reaching a state.
  struct MeanReward {
    double mean = 0;
    RewardRange range;
  };
  /// Rows that differ in nothing but their state share what reaching a state is worth.
  struct Arrival {
    const Cell* base = nullptr;
    MeanReward reward;
  };

  std::size_t count_entries(const Table& table, Index columns);
  std::size_t resolve(const TableRow& row, Index state, Index columns);
  void report_missing(Keyword which, Index action, Index first_state, std::size_t count);
  void report_sum(Keyword which, Index action, Index state, std::size_t offset);
  std::string from_step() const;
  void check_infinite_reward(const TableRow& row, double reward);
  MeanReward reward_on_reaching(const TableRow& row, Index reached, SparseView emissions);
  MeanReward mean_reward(const TableRow& row, const ModelData& data, Index action, Index state,
                         bool& by_observation);

  const Preamble& preamble_;
  SparseView start_;
  SizeLimits limits_;
  Renormalizer& renormalizer_;
  Diagnostics& diagnostics_;
  Index step_ = 0;
  std::size_t entries_spent_ = 0;
  std::size_t lookups_spent_ = 0;
  std::vector<Cell> cells_;
  SparseVector resolved_;
  std::vector<Arrival> arrivals_;  ///< By state, for the action at hand.
};

}  // namespace pinch::pomdp
