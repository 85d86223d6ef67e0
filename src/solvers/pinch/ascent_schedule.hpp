// Runs the ascent beside the search, and passes the better controller from one to the other.
#pragma once

#include <memory>
#include <optional>

#include "controllers/ascent.hpp"
#include "solvers/pinch/search_state.hpp"
#include "solvers/pinch/work_share.hpp"

namespace pinch::pinching {

class AscentSchedule {
 public:
  explicit AscentSchedule(SearchState& state) : state_(state) {}

  /// A round of the search earns the ascent some work.
  void earn(double search_work);

  /// Lets the ascent spend what it has earned, and returns how far it has lifted the lower bound.
  /// The upper bound may be swept meanwhile.
  double spend(const SearchPace& pace);

  /// Makes the ascent's controller the whole lower bound, if the history has grown long and it is
  /// worth this much.
  void shed_history(double least_value);

  /// The ascent's controller, if it is worth this much.
  std::optional<Policy> policy(double least_value) const;

  double value() const { return ascent_ ? ascent_->value() : -kInfinity; }

 private:
  double tolerance() const { return tuning::kAscentError * state_.gap; }
  double lead() { return value() - state_.lower.start_value(); }
  bool must_catch_up();
  std::size_t most_nodes() const;
  double first_price() const;
  void try_block_nodes();
  void restart(const SearchPace& pace);
  std::size_t start_size() const;
  void move(bool afresh, const SearchPace& pace);
  double hand_over();

  SearchState& state_;
  std::unique_ptr<Ascent> ascent_;
  std::size_t least_start_size_ = 0;
  std::size_t block_nodes_ = 0;  ///< If a node for each block has taken the lead.
  double choice_lag_ = 0;        ///< Behind the search, after the last start of each kind.
  double first_steps_lag_ = 0;
  double last_gain_ = 0;
  int stalls_ = 0;       ///< Steps in a row that were of no use.
  int vain_starts_ = 0;  ///< Since the ascent last had a clear lead.
  WorkShare share_{tuning::kFirstAscentShare};
  double price_ = 0;  ///< The work of the last move, as a guess at that of the next.
};

}  // namespace pinch::pinching
