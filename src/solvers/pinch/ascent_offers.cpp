// The part of `Ascent` that makes new nodes.
#include <algorithm>
#include <cmath>
#include <utility>

#include "bounds/point_backup.hpp"
#include "solvers/pinch/ascent.hpp"
#include "solvers/pinch/worthiest.hpp"

namespace pinch::pinching {
namespace {

/// The share of their mass that two beliefs do not have in common.
double distance(SparseView first, SparseView second) {
  double common = 0;
  for (const auto& [state, mass] : first) common += std::min(mass, value_at(second, state));
  return 1 - common;
}

}  // namespace

/// Some nodes' own beliefs, and the successors that are least like those of the nodes that they
/// lead to. Chance varies the choice, so that the same sites do not fail at every step.
std::vector<Ascent::Offer> Ascent::find_sites() {
  struct Branch {
    Index node;
    Index observation;
    double worth;
  };
  const std::vector<Node>& nodes = controller_.stages[0].nodes;
  std::vector<std::vector<Branch>> branches_of(nodes.size());
  parallel_for(nodes.size(), 2, [&](Index id) {
    const auto& [belief, mass] = stays_[id];
    if (mass == 0 || run_.cut_short()) return;
    for (const Successor& next : workspaces_.local().updater.successors(belief, nodes[id].action)) {
      const double unlike = distance(next.belief, stays_[nodes[id].next(next.observation)].belief);
      branches_of[id].push_back({id, next.observation, mass * next.probability * unlike});
    }
  });

  std::vector<Offer> offers;
  std::vector<Branch> branches;
  for (Index id = seeds_; id < nodes.size(); ++id) {
    const bool chosen = stays_[id].mass > 0 && random_.uniform() < 0.5;
    if (chosen) offers.push_back({stays_[id], nodes[id].action});
    for (Branch branch : branches_of[id]) {
      branch.worth /= -std::log(random_.uniform());
      branches.push_back(branch);
    }
  }
  keep_worthiest(branches, 4 + size());
  for (const Branch& branch : branches) {
    const Stay& from = stays_[branch.node];
    const Successor next = workspaces_.local().updater.successor(
        from.belief, nodes[branch.node].action, branch.observation);
    offers.push_back({{{next.belief.begin(), next.belief.end()}, from.mass * next.probability}});
  }
  for (const Root& root : model_.roots()) offers.push_back({{root.belief, root.probability}});
  return offers;
}

void Ascent::back_up(Offer& offer) {
  const SparseView belief = offer.stay.belief;
  const double present = best_in_pool(belief).value;
  const auto worth_trying = [&](Index action) {
    if (action == offer.skipped || run_.cut_short()) return false;
    work_ += belief.size();
    return true;
  };
  std::optional<PointBackup> backup =
      back_up_above(pool_, upper_, belief, present, workspaces_.local(), worth_trying);
  if (!backup) return;
  offer.node = std::move(backup->node);
  offer.worth = offer.stay.mass * (backup->value - present);
}

/// Adds to the pool the offers that gain most, and that others have not made needless.
void Ascent::admit(std::vector<Offer> offers, double tolerance) {
  std::ranges::stable_sort(offers, std::greater<>(), &Offer::worth);
  constexpr double kShareOfGainLeft = 0.2;
  const std::size_t most = stays_.size() + 4 + 3 * size() / 4;
  const double least_worth = 0.1 * tolerance / static_cast<double>(1 + size());
  for (Offer& offer : offers) {
    if (offer.worth <= least_worth || stays_.size() == most) return;
    const double gain =
        value_at(offer.node, offer.stay.belief, blocks_, 0) - best_in_pool(offer.stay.belief).value;
    if (offer.stay.mass * gain < kShareOfGainLeft * offer.worth) continue;
    pool_.add(std::move(offer.node), 0, {});
    stays_.push_back(std::move(offer.stay));
  }
}

}  // namespace pinch::pinching
