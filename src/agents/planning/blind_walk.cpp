#include "agents/planning/blind_walk.hpp"

namespace pinch {

BlindWalk::BlindWalk(const World& world, std::optional<Index> action)
    : discount_(world.model().discount()), rows_(world.model().states()) {
  const Model& model = world.model();
  const Index first = action.value_or(0);
  const Index end = action ? first + 1 : model.actions();
  Index total = 0;
  for (Index state = 0; state < model.states(); ++state) {
    rows_[state].first_cell = total;
    for (Index each = first; each < end && !world.over(state); ++each) {
      total += static_cast<Index>(model.transitions(each, state).size());
    }
    rows_[state].cells = total - rows_[state].first_cell;
  }

  cells_.reserve(total);
  std::vector<AliasOutcome> outcomes;
  for (Index state = 0; state < model.states(); ++state) {
    outcomes.clear();
    for (Index each = first; each < end && !world.over(state); ++each) {
      for (const auto& [next, chance] : model.transitions(each, state)) {
        outcomes.push_back(
            {chance * rows_[state].cells / (end - first), rows_[next], model.reward(each, state)});
      }
    }
    add_cells(outcomes);
  }
}

// Each outcome with less than a cell's worth of mass gets a cell, which one with more fills up.
void BlindWalk::add_cells(const std::vector<AliasOutcome>& outcomes) {
  std::vector<AliasOutcome> small;
  std::vector<AliasOutcome> large;
  for (const AliasOutcome& outcome : outcomes)
    (outcome.cells < 1 ? small : large).push_back(outcome);
  const auto add = [&](const AliasOutcome& low, const AliasOutcome& high) {
    cells_.push_back({static_cast<std::uint64_t>(low.cells * 0x1p32),
                      {low.next, high.next},
                      {low.reward, high.reward}});
  };
  while (!small.empty() && !large.empty()) {
    add(small.back(), large.back());
    large.back().cells -= 1 - small.back().cells;
    small.pop_back();
    if (large.back().cells < 1) {
      small.push_back(large.back());
      large.pop_back();
    }
  }
  for (const AliasOutcome& whole : small.empty() ? large : small) add(whole, whole);
}

double BlindWalk::run(Index state, Index steps, Random random) const {
  double total = 0;
  double weight = 1;
  for (AliasTable row = rows_[state]; steps > 0 && row.cells > 0; --steps, weight *= discount_) {
    const std::uint64_t bits = random();
    const AliasCell& cell = cells_[row.first_cell + ((bits >> 32) * row.cells >> 32)];
    const auto side = static_cast<std::size_t>((bits & 0xffffffff) >= cell.split);
    row = cell.next[side];
    total += weight * cell.reward[side];
  }
  return total;
}

}  // namespace pinch
