// Shares the work between the search and the ascent, by which is closing the gap faster, and passes
// the better controller from one to the other. Work is counted, not timed, so that runs repeat.
#pragma once

#include <optional>

#include "solvers/pinch/ascent.hpp"
#include "solvers/pinch/search_state.hpp"

namespace pinch::pinching {

class AscentSchedule {
 public:
  explicit AscentSchedule(SearchState& state) : state_(state) {}

  /// Notes a round of the search, which earns the ascent some work, in the unit of
  /// `Ascent::take_work`. The narrowing of the gap includes what the ascent did for it.
  void note_round(double work, double narrowing);

  /// Lets the ascent spend what it has earned. The upper bound may be swept meanwhile.
  void spend();

 private:
  double tolerance() const;
  double lower();
  double node_states() const;
  double first_price() const;
  bool fits() const;
  void restart();
  void step();
  void pay();
  void hand_over();

  SearchState& state_;
  std::optional<Ascent> ascent_;
  std::size_t start_size_ = 12;  ///< Doubles at each restart.
  int stalls_ = 0;               ///< Steps in a row that were of no use.
  int vain_starts_ = 0;          ///< Since the ascent last had a clear lead.

  double share_ = 0.6;  ///< The ascent's work for each unit of the search's.
  double credit_ = 0;
  double price_ = 0;  ///< The work of the last move, as a guess at that of the next.

  double total_work_ = 0;  ///< Of the search, as are the next two.
  double recent_work_ = 0;
  double recent_narrowing_ = 0;
  double lift_ = 0;  ///< Of the lower bound by the ascent, since the last round was noted.
};

}  // namespace pinch::pinching
