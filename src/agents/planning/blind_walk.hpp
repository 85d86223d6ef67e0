// Rollouts that heed no observation, which is where plain POMCP spends its time.
//
// All that can follow from a state is laid out for Walker's alias method, so that a step takes one
// random number and no branch that the processor could guess wrong.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "agents/world.hpp"

namespace pinch {

class BlindWalk {
 public:
  /// Repeats the action or, without one, draws each action at random.
  BlindWalk(const World& world, std::optional<Index> action);

  /// The discounted return of one walk of at most so many steps.
  double run(Index state, Index steps, Random random) const;

 private:
  /// The cells of one state, over all actions. There are none if nothing more can be earned.
  struct AliasTable {
    Index first_cell;
    Index cells;
  };
  /// All cells of a row are equally likely, and each is split between two outcomes.
  struct AliasCell {
    std::uint64_t split;
    std::array<AliasTable, 2> next;
    std::array<double, 2> reward;
  };

  struct AliasOutcome {
    double cells;  ///< Its probability, in cells.
    AliasTable next;
    double reward;
  };

  void add_cells(const std::vector<AliasOutcome>& outcomes);

  double discount_;
  std::vector<AliasTable> rows_;
  std::vector<AliasCell> cells_;
};

}  // namespace pinch
