#include "exact/update/choices.hpp"

#include <algorithm>

#include "pinch/random.hpp"

namespace pinch {
namespace {

/// Sums differ within an action where a set varies, and between actions where their first sums do.
VaryingStates deciding_states(std::span<const Projections> actions, EffortBudget& effort) {
  std::vector<Vectors> sets{Vectors(static_cast<Index>(actions.front().rewards.size()))};
  for (const Projections& action : actions) {
    sets.front().add(action.rewards);
    const std::vector<Index> firsts(action.sets.size());
    add_choices(action.sets, firsts.data(), sets.front()[sets.front().size() - 1]);
    for (const Vectors& set : action.sets) {
      effort.make_room(1.0 * set.size() * set.length());
      sets.push_back(set);
    }
  }
  return {sets, effort};
}

}  // namespace

SumChooser::SumChooser(std::span<const Projections> actions, EffortBudget& effort)
    : states_(deciding_states(actions, effort)) {
  Vectors rewards(static_cast<Index>(actions.front().rewards.size()));
  for (const Projections& action : actions) {
    rewards.add(action.rewards);
    std::vector<DoubleTiles>& sets = sets_.emplace_back();
    for (const Vectors& set : action.sets) {
      sets.push_back(states_.restrict(set, effort));
      scan_work_ += 30 * EffortBudget::kScalar + std::uint64_t{set.size()} * states_.size();
    }
  }
  rewards_ = states_.restrict(rewards, effort);
}

double SumChooser::value(std::size_t action, SparseView belief) const {
  double total = rewards_.dot(belief, static_cast<Index>(action));
  for (const DoubleTiles& set : sets_[action]) total += set.highest(belief).score;
  return total;
}

void SumChooser::choose(std::size_t action, SparseView belief, std::span<Index> choices) const {
  for (std::size_t set = 0; set < choices.size(); ++set) {
    choices[set] = sets_[action][set].leader(belief, 0).index;
  }
}

void SumChooser::add_up(std::size_t action, std::span<const Index> choices,
                        std::span<double> out) const {
  rewards_.get(static_cast<Index>(action), out);
  for (std::size_t set = 0; set < choices.size(); ++set) {
    for (Index state = 0; state < out.size(); ++state) {
      out[state] += sets_[action][set].at(choices[set], state);
    }
  }
}

Index& ChoiceSet::slot(std::span<const Index> choices) {
  std::uint64_t hash = 0;
  for (const Index choice : choices) hash = Random::mix(hash + choice + 1);
  for (;; ++hash) {
    Index& entry = slots_[hash & (slots_.size() - 1)];
    if (entry == kNone || std::ranges::equal(this->choices(entry), choices)) return entry;
  }
}

bool ChoiceSet::add(std::span<const Index> choices, SparseView belief) {
  Index& entry = slot(choices);
  if (entry != kNone) return false;
  entry = static_cast<Index>(size());
  sums_.choices.insert(sums_.choices.end(), choices.begin(), choices.end());
  sums_.witnesses.add_row(belief);
  if (2 * size() > slots_.size()) {
    slots_.assign(4 * slots_.size(), kNone);
    for (Index index = 0; index < size(); ++index) slot(this->choices(index)) = index;
  }
  return true;
}

}  // namespace pinch
