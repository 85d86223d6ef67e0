#include "model/forbidden.hpp"

#include <algorithm>
#include <utility>

namespace pinch {
namespace {

/// For each state, the first row that is `wanted`, or `kNone`.
template <typename Wanted>
std::vector<Index> first_rows(const ModelData& data, const Wanted& wanted) {
  std::vector<Index> first(data.states.size(), kNone);
  for (auto row = static_cast<Index>(data.rewards.size()); row-- > 0;) {
    if (wanted(row)) first[row % first.size()] = row;
  }
  return first;
}

void fill_transitions_and_rewards(ModelData& data) {
  const std::vector<Index> allowed =
      first_rows(data, [&](Index row) { return !data.forbidden[row]; });
  SparseMatrix filled;
  filled.reserve(data.rewards.size(), data.transitions.nonzeros());
  for (Index row = 0; row < data.rewards.size(); ++row) {
    const Entry stay{row % data.states.size(), 1};
    const Index source = data.forbidden[row] ? allowed[stay.index] : row;
    filled.add_row(source == kNone ? SparseView(&stay, 1) : data.transitions.row(source));
    data.rewards[row] = source == kNone ? 0 : data.rewards[source];
  }
  data.transitions = std::move(filled);
}

void fill_emissions(ModelData& data) {
  const auto given = [&](Index row) { return !data.emissions.row(row).empty(); };
  const std::vector<Index> first = first_rows(data, given);
  const Entry any{0, 1};
  SparseMatrix filled;
  filled.reserve(data.rewards.size(), data.emissions.nonzeros());
  for (Index row = 0; row < data.rewards.size(); ++row) {
    const Index source = given(row) ? row : first[row % first.size()];
    filled.add_row(source == kNone ? SparseView(&any, 1) : data.emissions.row(source));
  }
  data.emissions = std::move(filled);
}

}  // namespace

std::vector<bool> infinite_losses(std::span<const double> rewards) {
  if (std::ranges::find(rewards, -kInfinity) == rewards.end()) return {};
  std::vector<bool> marks;
  marks.reserve(rewards.size());
  for (const double reward : rewards) marks.push_back(reward == -kInfinity);
  return marks;
}

std::vector<bool> spare_emissions(const SparseMatrix& transitions,
                                  const std::vector<bool>& forbidden, Index states) {
  std::vector<bool> spare(forbidden.size());
  for (Index first = 0; first < forbidden.size(); first += states) {
    const auto own = forbidden.begin() + first;
    if (std::find(own, own + states, true) == own + states) continue;
    std::fill_n(spare.begin() + first, states, true);
    for (Index row = first; row < first + states; ++row) {
      if (forbidden[row]) continue;
      for (const Entry& next : transitions.row(row)) spare[first + next.index] = false;
    }
  }
  return spare;
}

void mark_forbidden_actions(ModelData& data) {
  data.forbidden = infinite_losses(data.rewards);
  if (data.forbidden.empty()) return;
  fill_transitions_and_rewards(data);
  fill_emissions(data);
}

}  // namespace pinch
