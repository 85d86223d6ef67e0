// The part of `Subproblem` that builds it.
#include "agents/planning/factored/subproblem.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace pinch {
namespace {

constexpr Index kPointsPerValue = 8;
/// Past so many branches of one move, further sensors are not heeded.
constexpr std::size_t kMostBranches = 16;

using Shares = std::array<double, Subproblem::kMostValues>;

/// The Bhattacharyya coefficient, from square roots: 1 for equal beliefs, 0 for disjoint ones.
double overlap(const double* first, const double* second, Index size) {
  return std::inner_product(first, first + size, second, 0.0);
}

Shares roots_of(std::span<const double> belief) {
  Shares roots{};
  std::ranges::transform(belief, roots.begin(), [](double share) { return std::sqrt(share); });
  return roots;
}

}  // namespace

Subproblem::Subproblem(const Decomposition& parts, Index hidden, double discount)
    : hidden_(hidden), size_(hidden == kNone ? 1 : parts.field(hidden).size), discount_(discount) {
  for (Index visible = 0; visible < parts.visible_values(); ++visible) {
    for (Index action = 0; action < parts.actions(); ++action) add_choice(parts, visible, action);
    first_choice_.push_back(static_cast<Index>(choices_.size()));
  }
  choose_points(parts);
  Shares belief{};
  for (Choice& choice : choices_) {
    for (Branch& branch : choice.branches) {
      for (Index number = 0; !branch.weights.empty() && number < points(); ++number) {
        const std::span<double> next = std::span(belief).first(size_);
        branch.links.push_back(posterior(number, branch, next) ? nearest_point(next) : number);
      }
    }
  }
}

void Subproblem::add_choice(const Decomposition& parts, Index visible, Index action) {
  const auto is_other = [&](const Dependence& on) {
    return on.variable != hidden_ && parts.pays(on.variable);
  };
  const auto touches_other = [&](const VisibleMove& move) {
    return std::ranges::any_of(move.rewards, is_other) ||
           std::ranges::any_of(move.changes, is_other);
  };
  const std::span<const VisibleMove> moves = parts.moves(visible, action);
  if (moves.empty() || std::ranges::any_of(moves, touches_other)) return;

  Choice choice{action, std::vector<double>(size_), {}, true};
  for (const VisibleMove& move : moves) {
    for (Index value = 0; value < size_; ++value) {
      choice.rewards[value] += move.chance * move.reward;
      for (const Dependence& term : move.rewards) {
        choice.rewards[value] += move.chance * sum(parts.row(term, value));
      }
    }
    add_branches(parts, move, choice);
    choice.plain = choice.plain && move.rewards.empty() && choice.branches.back().weights.empty();
  }
  // Many actions differ only in what they tell of other variables.
  const auto same_branch = [](const Branch& first, const Branch& second) {
    return first.to == second.to && first.chance == second.chance;
  };
  for (Choice& earlier : std::span(choices_).subspan(first_choice_.back())) {
    if (earlier.plain && choice.plain &&
        std::ranges::equal(earlier.branches, choice.branches, same_branch)) {
      if (choice.rewards[0] > earlier.rewards[0]) earlier = std::move(choice);
      return;
    }
  }
  choices_.push_back(std::move(choice));
}

void Subproblem::add_branches(const Decomposition& parts, const VisibleMove& move,
                              Choice& choice) const {
  const auto change = std::ranges::find(move.changes, hidden_, &Dependence::variable);
  if (hidden_ == kNone || (change == move.changes.end() &&
                           std::ranges::count(move.sensors, hidden_, &Dependence::variable) == 0)) {
    return choice.branches.push_back({move.to, move.chance});
  }
  std::vector<std::vector<double>> tables(1, std::vector<double>(std::size_t{size_} * size_));
  for (Index cell = 0; cell < tables[0].size(); ++cell) {
    const double stays = cell / size_ == cell % size_ ? 1 : 0;
    tables[0][cell] = change == move.changes.end()
                          ? stays
                          : value_at(parts.row(*change, cell / size_), cell % size_);
  }
  for (Index sensor = 0; sensor < move.sensors.size(); ++sensor) {
    const Index readings = parts.tables().sensors[sensor].values.size();
    if (move.sensors[sensor].variable != hidden_ || tables.size() * readings > kMostBranches)
      continue;
    std::vector<std::vector<double>> split;
    for (Index each = 0; each < tables.size() * readings; ++each) {
      std::vector<double>& table = split.emplace_back(tables[each / readings]);
      for (Index cell = 0; cell < table.size(); ++cell) {
        table[cell] *= value_at(parts.row(move.sensors[sensor], cell % size_), each % readings);
      }
    }
    tables = std::move(split);
  }
  for (std::vector<double>& table : tables) {
    if (std::ranges::max(table) > 0) {
      choice.branches.push_back({move.to, move.chance, std::move(table)});
    }
  }
}

/// Starts from the prior, and keeps adding the posterior that is farthest from all points so far.
void Subproblem::choose_points(const Decomposition& parts) {
  constexpr double kSame = 1 - 1e-4;
  struct Candidate {
    Shares roots;
    double nearest = 0;  ///< Its largest overlap with a point.
  };
  Shares belief{hidden_ == kNone ? 1.0 : 0.0};
  for (const auto& [visible, chance] : hidden_ == kNone ? SparseView() : parts.visible_start()) {
    for (const auto& [value, share] : parts.hidden_start(visible, hidden_)) {
      belief[value] += chance * share;
    }
  }
  const std::span<double> shares = std::span(belief).first(size_);
  std::vector<Candidate> candidates{{roots_of(shares)}};
  while (points() <= kPointsPerValue * size_) {
    const Candidate farthest = std::ranges::min(candidates, {}, &Candidate::nearest);
    if (farthest.nearest > kSame) break;
    for (const double root : std::span(farthest.roots).first(size_)) {
      points_.push_back(root * root);
      point_roots_.push_back(root);
    }
    for (Candidate& each : candidates) {
      each.nearest =
          std::max(each.nearest, overlap(each.roots.data(), farthest.roots.data(), size_));
    }
    for (const Choice& choice : choices_) {
      for (const Branch& branch : choice.branches) {
        if (branch.weights.empty() || !posterior(points() - 1, branch, shares)) continue;
        const Shares roots = roots_of(shares);
        const double* nearest = &point_roots_[std::size_t{nearest_point(shares)} * size_];
        candidates.push_back({roots, overlap(roots.data(), nearest, size_)});
      }
    }
  }
}

bool Subproblem::posterior(Index number, const Branch& branch, std::span<double> belief) const {
  std::ranges::fill(belief, 0);
  for (Index cell = 0; cell < branch.weights.size(); ++cell) {
    belief[cell % size_] += point(number)[cell / size_] * branch.weights[cell];
  }
  const double total = std::accumulate(belief.begin(), belief.end(), 0.0);
  for (double& share : belief) share /= total > 0 ? total : 1;
  return total > 0;
}

Index Subproblem::nearest_point(std::span<const double> belief) const {
  const Shares roots = roots_of(belief);
  Entry nearest{0, 0};
  for (Index number = 0, count = points(); number < count; ++number) {
    const double shared = overlap(roots.data(), &point_roots_[std::size_t{number} * size_], size_);
    if (shared > nearest.value) nearest = {number, shared};
  }
  return nearest.index;
}

std::optional<Entry> Subproblem::best_wait(Index visible) const {
  for (Index number = first_choice_[visible]; number < first_choice_[visible + 1]; ++number) {
    const Choice& choice = choices_[number];
    if (choice.plain && choice.branches.size() == 1 && choice.branches[0].to == visible) {
      return Entry{number, choice.rewards[0] / (1 - discount_)};
    }
  }
  return std::nullopt;
}

}  // namespace pinch
