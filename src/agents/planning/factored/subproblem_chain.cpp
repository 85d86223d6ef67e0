#include "agents/planning/factored/subproblem_chain.hpp"

#include <algorithm>
#include <numeric>

#include "agents/planning/factored/chain_order.hpp"
#include "agents/planning/factored/product_space.hpp"
#include "base/parallel.hpp"

namespace pinch {
namespace {

/// Past so many visible values times variables, the controllers would take too long to lay out.
constexpr double kMostSubproblemStates = 2e5;

/// The least that any step can earn.
double least_reward(const Decomposition& parts) {
  double least = 0;
  for (Index row = 0; row < parts.visible_values() * parts.actions(); ++row) {
    for (const VisibleMove& move : parts.moves(row / parts.actions(), row % parts.actions())) {
      double reward = move.reward;
      for (const Dependence& term : move.rewards) {
        double worst = kInfinity;
        for (Index value = 0; value < parts.field(term.variable).size; ++value) {
          worst = std::min(worst, sum(parts.row(term, value)));
        }
        reward += worst;
      }
      least = std::min(least, reward);
    }
  }
  return least;
}

}  // namespace

SubproblemChains::SubproblemChains(const Decomposition& parts, double discount,
                                   const Precision& precision)
    : parts_(&parts) {
  solve_ending(discount, precision.tolerance);
  if (1.0 * parts.visible_values() * parts.places() > kMostSubproblemStates) return;
  for (Index hidden = 0; hidden < parts.hidden_variables(); ++hidden) {
    if (parts.pays(hidden) && parts.field(hidden).size <= Subproblem::kMostValues) {
      subproblems_.emplace_back(parts, hidden, discount);
    }
  }
  for (const Chain& chain :
       good_chains(subproblems_, parts.visible_start(), ending_values_, precision)) {
    const std::size_t first = links_.size();
    links_.resize(first + chain.order.size());
    parallel_for(chain.order.size(), 1, [&](std::size_t at) {
      links_[first + at] =
          make_link(chain.order[at], chain.solutions[at], at + 1 == chain.order.size());
    });
  }
}

// To stop is here to wait for ever, or where that cannot be done, to earn the least there is.
void SubproblemChains::solve_ending(double discount, double tolerance) {
  const Subproblem rest(*parts_, kNone, discount);
  const double worst = least_reward(*parts_) / (1 - discount);
  for (Index visible = 0; visible < parts_->visible_values(); ++visible) {
    const std::optional<Entry> wait = rest.best_wait(visible);
    ending_actions_.push_back(wait ? rest.action(wait->index) : parts_->first_allowed(visible));
    ending_values_.push_back(wait ? wait->value : worst);
  }
  const Subproblem::Solution solution = rest.solve(ending_values_, tolerance / 1000);
  ending_values_ = solution.values;
  for (Index visible = 0; visible < parts_->visible_values(); ++visible) {
    if (solution.choices[visible] == kNone) continue;
    ending_actions_[visible] = rest.action(solution.choices[visible]);
  }
}

SubproblemChains::Link SubproblemChains::make_link(Index subproblem,
                                                   const Subproblem::Solution& solution,
                                                   bool last) const {
  const Subproblem& solved = subproblems_[subproblem];
  Link link{subproblem, last};
  for (Index node = 0; node < solution.choices.size(); ++node) {
    const Index choice = solution.choices[node];
    const Course course = solved.follow(solution, std::array{Entry{node, 1}});
    link.actions.push_back(choice == kNone ? kNone : solved.action(choice));
    std::ranges::copy(course.rewards, std::back_inserter(link.rewards));
    std::ranges::copy(course.exits, std::back_inserter(link.exits));
    std::ranges::copy(course.weights, std::back_inserter(link.weights));
    link.first_exit.push_back(static_cast<Index>(link.exits.size()));
  }
  return link;
}

void SubproblemChains::refresh(SparseView belief, Scratch& scratch) const {
  if (scratch.clock++ == 0) {
    scratch.marginals.assign(parts_->places(), -1);
    scratch.points.resize(parts_->hidden_variables());
    scratch.seen.resize(parts_->hidden_variables());
    scratch.stamps.resize(links_.size());
    scratch.known.resize(links_.size() * parts_->visible_values());
  }
  for (const Subproblem& subproblem : subproblems_) {
    const Index hidden = subproblem.hidden();
    const SparseView now = marginal(*parts_, belief, hidden);
    const auto kept = std::span(scratch.marginals).subspan(parts_->offset(hidden), now.size());
    if (std::ranges::equal(now, kept, {}, &Entry::value)) continue;
    std::ranges::transform(now, kept.begin(), &Entry::value);
    scratch.points[hidden] = subproblem.nearest_point(kept);
    scratch.seen[hidden] = scratch.clock;
  }
  for (std::size_t link = links_.size(); link-- > 0;) {
    scratch.stamps[link] = std::max(scratch.seen[subproblems_[links_[link].subproblem].hidden()],
                                    links_[link].last ? 0 : scratch.stamps[link + 1]);
  }
}

double SubproblemChains::value_after(Index link, Index visible, Scratch& scratch) const {
  if (links_[link].last) return ending_values_[visible];
  const Known& known = scratch.known[(link + 1) * ending_values_.size() + visible];
  return known.stamp == scratch.stamps[link + 1] ? known.value : value(link + 1, visible, scratch);
}

// The controller was made for the priors of the later variables, so it may be better left out.
double SubproblemChains::value(Index link, Index visible, Scratch& scratch) const {
  const Link& own = links_[link];
  const Subproblem& subproblem = subproblems_[own.subproblem];
  const std::size_t size = subproblem.values();
  const double* shares = &scratch.marginals[parts_->offset(subproblem.hidden())];
  const Index node = visible * subproblem.points() + scratch.points[subproblem.hidden()];
  double best = value_after(link, visible, scratch);
  if (own.actions[node] != kNone) {
    double total = std::inner_product(shares, shares + size, &own.rewards[node * size], 0.0);
    for (Index exit = own.first_exit[node]; exit < own.first_exit[node + 1]; ++exit) {
      total += std::inner_product(shares, shares + size, &own.weights[exit * size], 0.0) *
               value_after(link, own.exits[exit], scratch);
    }
    best = std::max(best, total);
  }
  scratch.known[link * ending_values_.size() + visible] = {best, scratch.stamps[link]};
  return best;
}

Entry SubproblemChains::best(SparseView belief, Scratch& scratch) const {
  const Index visible = visible_part(belief);
  refresh(belief, scratch);
  Entry found{ending_actions_[visible], ending_values_[visible]};
  for (Index first = 0; first < links_.size(); first += static_cast<Index>(subproblems_.size())) {
    const double total = value(first, visible, scratch);
    if (total <= found.value) continue;
    Index link = first;
    while (value_after(link, visible, scratch) == total) ++link;
    const Subproblem& subproblem = subproblems_[links_[link].subproblem];
    found = {
        links_[link].actions[visible * subproblem.points() + scratch.points[subproblem.hidden()]],
        total};
  }
  return found;
}

}  // namespace pinch
