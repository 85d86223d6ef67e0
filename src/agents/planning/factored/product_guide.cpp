#include "agents/planning/factored/product_guide.hpp"

#include <algorithm>
#include <cmath>

#include "agents/planning/factored/product_space.hpp"
#include "bounds/informed_bounds.hpp"

namespace pinch {
namespace {

/// The median size of the different rewards, which a huge penalty does not sway.
double typical_reward(const FactoredTables& tables) {
  std::vector<double> sizes;
  const auto add = [&](SparseView row) {
    if (!row.empty() && std::isfinite(sum(row))) sizes.push_back(std::abs(sum(row)));
    return true;
  };
  for (const ActionRules& action : tables.rules) {
    for (const Index root : action.rewards) {
      tables.diagrams.all_rows(
          root, [](Index) { return kNone; }, add);
    }
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes.empty() ? 1 : sizes[(sizes.size() - 1) / 2];
}

/// Appends the part's row for one value of its variable.
void add_row(const Decomposition& parts, std::span<const VisibleMove> moves, Index hidden,
             Index value, ModelData& data) {
  const Index size = data.states.size() / parts.visible_values();
  const Entry stays{value, 1};
  SparseVector next;
  double reward = 0;
  for (const VisibleMove& move : moves) {
    if (hidden == kNone) reward += move.chance * move.reward;
    for (const Dependence& term : move.rewards) {
      if (term.variable == hidden) reward += move.chance * sum(parts.row(term, value));
    }
    const auto change = std::ranges::find(move.changes, hidden, &Dependence::variable);
    for (const auto& [reached, chance] :
         change == move.changes.end() ? SparseView(&stays, 1) : parts.row(*change, value)) {
      next.push_back({move.to * size + reached, move.chance * chance});
    }
  }
  data.transitions.add_row(next);
  data.emissions.add_row(std::array{Entry{0, 1}});
  data.rewards.push_back(reward);
}

/// The visible variables and a hidden one, with the rewards that depend on it; or for `kNone` the
/// visible ones alone, with the rest. A forbidden action does what the first allowed one does.
Model part_of(const Decomposition& parts, Index hidden, double discount) {
  const Index size = hidden == kNone ? 1 : parts.field(hidden).size;
  ModelData data{.states = Names(parts.visible_values() * size),
                 .actions = Names(parts.actions()),
                 .observations = Names(1),
                 .discount = discount,
                 .start = {{0, 1}}};
  for (Index action = 0; action < parts.actions(); ++action) {
    for (Index visible = 0; visible < parts.visible_values(); ++visible) {
      std::span<const VisibleMove> moves = parts.moves(visible, action);
      if (moves.empty()) moves = parts.moves(visible, parts.first_allowed(visible));
      for (Index value = 0; value < size; ++value) add_row(parts, moves, hidden, value, data);
    }
  }
  return Model(std::move(data));
}

}  // namespace

ProductGuide::ProductGuide(const Decomposition& parts, double discount, const GuideOptions& options)
    : parts_(&parts),
      upper_(std::size_t{parts.visible_values()} * parts.places(), parts.actions()),
      blind_(upper_.rows(), parts.actions()) {
  const double typical = typical_reward(parts.tables());
  tolerance_ = 1e-7 * typical;
  const Precision precision{.tolerance = tolerance_ / (2 * parts.places()),
                            .stop = options.interrupted};
  add_part(kNone, discount, precision);
  for (Index hidden = 0; hidden < parts.hidden_variables(); ++hidden) {
    if (parts.pays(hidden)) add_part(hidden, discount, precision);
  }
  if (!options.solve) return;
  const double blind = at_start().lower;
  chains_.emplace(parts, discount, Precision{1e-4 * typical, options.interrupted});
  if (at_start().lower <= blind + tolerance_) chains_.reset();
}

void ProductGuide::add_part(Index hidden, double discount, const Precision& precision) {
  const Model part = part_of(*parts_, hidden, discount);
  const RowTable optimal = std::move(qmdp_bound(part, std::nullopt, precision).back());
  const Policy repeated = blind_policy(part, std::nullopt, precision);
  const Index size = part.states() / parts_->visible_values();
  for (Index state = 0; state < part.states(); ++state) {
    const std::size_t row = std::size_t{state / size} * parts_->places() +
                            (hidden == kNone ? 0 : parts_->offset(hidden) + state % size);
    std::ranges::copy(optimal[state], upper_[row].begin());
    for (const Node& node : repeated.first_stage().nodes) {
      blind_[row][node.action] = node.values[state];
    }
  }
}

std::span<const double> ProductGuide::by_action(const RowTable& table, SparseView belief,
                                                std::vector<double>& sums) const {
  sums.resize(table.stride());
  table.mix(belief.first(parts_->places()), nullptr, sums.data(),
            std::size_t{visible_part(belief)} * parts_->places());
  return std::span(sums).first(table.width());
}

std::span<const double> ProductGuide::upper_by_action(SparseView belief,
                                                      std::vector<double>& sums) const {
  const std::span<const double> upper = by_action(upper_, belief, sums);
  for (Index action = 0; action < upper.size(); ++action) {
    if (parts_->moves(visible_part(belief), action).empty()) sums[action] = -kInfinity;
  }
  return upper;
}

ValueBounds ProductGuide::bounds_at(SparseView belief, Scratch& scratch) const {
  const double upper = std::ranges::max(by_action(upper_, belief, scratch.sums));
  const std::span<const double> blind = by_action(blind_, belief, scratch.sums);
  Entry best{static_cast<Index>(std::ranges::max_element(blind) - blind.begin()), 0};
  best.value = blind[best.index];
  if (parts_->moves(visible_part(belief), best.index).empty()) {
    best.index = parts_->first_allowed(visible_part(belief));
  }
  if (chains_) {
    const Entry chained = chains_->best(belief, scratch.chains);
    if (chained.value > best.value) best = chained;
  }
  return {best.value, upper - best.value <= tolerance_ ? best.value : upper, best.index};
}

ValueBounds ProductGuide::at_start() const {
  Scratch scratch;
  ValueBounds mean;
  for (const auto& [visible, chance] : parts_->visible_start()) {
    const ValueBounds root = bounds_at(first_product_belief(*parts_, visible), scratch);
    mean.lower += chance * root.lower;
    mean.upper += chance * root.upper;
  }
  return mean;
}

}  // namespace pinch
