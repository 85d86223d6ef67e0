// The part of `Ascent` that improves the controller that it has.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/worthiest.hpp"
#include "bounds/point_backup.hpp"
#include "controllers/ascent.hpp"

namespace pinch {
namespace {

/// Of a trial, each with fewer changes than the last.
constexpr int kMostAttempts = 8;

/// The share of their mass that two beliefs do not have in common.
double distance(SparseView first, SparseView second) {
  double common = 0;
  for (const auto& [state, mass] : first) common += std::min(mass, value_at(second, state));
  return 1 - common;
}

}  // namespace

/// Some nodes' own beliefs, and the successors that are least like those of the nodes that they
/// lead to. Chance varies the choice, so that the same beliefs do not fail at every step.
std::vector<Ascent::Proposal> Ascent::propose() {
  struct Branch {
    Index node;
    Index observation;
    double worth;
  };
  const std::vector<Node>& nodes = current_.policy.stages[0].nodes;
  const std::vector<NodeBelief>& beliefs = current_.beliefs;
  std::vector<std::vector<Branch>> branches_of(nodes.size());
  parallel_for(nodes.size(), 2, [&](Index id) {
    const auto& [belief, mass] = beliefs[id];
    if (mass == 0 || stop_()) return;
    for (const Successor& next : workspaces_.local().updater.successors(belief, nodes[id].action)) {
      const double unlike = distance(next.belief, beliefs[nodes[id].next(next.observation)].belief);
      branches_of[id].push_back({id, next.observation, mass * next.probability * unlike});
    }
  });

  std::vector<Proposal> proposals;
  std::vector<Branch> branches;
  for (Index id = seeds_; id < nodes.size(); ++id) {
    if (beliefs[id].mass > 0 && random_.uniform() < 0.5) proposals.push_back({beliefs[id], id});
    for (Branch branch : branches_of[id]) {
      branch.worth /= -std::log(random_.uniform());
      branches.push_back(branch);
    }
  }
  keep_worthiest(branches, 4 + size());
  const std::size_t first = proposals.size();
  proposals.resize(first + branches.size());
  parallel_for(branches.size(), 8, [&](std::size_t place) {
    const Branch& branch = branches[place];
    const NodeBelief& from = beliefs[branch.node];
    const Successor next = workspaces_.local().updater.successor(
        from.belief, nodes[branch.node].action, branch.observation);
    proposals[first + place].at = {{next.belief.begin(), next.belief.end()},
                                   from.mass * next.probability};
  });
  for (const Root& root : model_.roots()) proposals.push_back({{root.belief, root.probability}});
  return proposals;
}

void Ascent::back_up(Proposal& proposal) {
  const SparseView belief = proposal.at.belief;
  const auto worth_trying = [&](Index action) {
    // Relinking covers a node's own action.
    if (proposal.owner && action == pool_.node(*proposal.owner, 0).action) return false;
    look_aheads_ += belief.size();
    return !stop_();
  };
  proposal.node = back_up_above(pool_, upper_, belief, best_in_pool(belief).value,
                                workspaces_.local(), worth_trying);
}

/// The controller with the backups that gain most. Without room for them all, a node's own backup
/// takes its place.
Ascent::Closed Ascent::grown(Aim aim) {
  std::vector<Proposal> proposals = propose();
  parallel_for(proposals.size(), 1, [&](std::size_t place) { back_up(proposals[place]); });
  std::erase_if(proposals, [](const Proposal& proposal) { return !proposal.node; });
  std::vector<Candidate> candidates;
  candidates.reserve(proposals.size());
  for (const Proposal& proposal : proposals) candidates.push_back({&*proposal.node, &proposal.at});

  const std::size_t room = aim.most_nodes - std::min(aim.most_nodes, size());
  const std::vector<Index> chosen = choose(candidates, std::min(room, 4 + 3 * size() / 4),
                                           0.1 * aim.tolerance / static_cast<double>(1 + size()));
  Closed trial{{.blocks = blocks_, .stages = {pool_.stage(0)}}, current_.beliefs};
  for (const Index place : chosen) {
    trial.beliefs.push_back(std::move(proposals[place].at));
    proposals[place].owner.reset();
  }
  if (chosen.size() < room) return trial;
  for (Proposal& proposal : proposals) {
    if (!proposal.owner) continue;
    Node& owner = trial.policy.stages[0].nodes[*proposal.owner];
    if (owner.block == proposal.node->block) owner = std::move(*proposal.node);
  }
  return trial;
}

/// Without a changed link that the new values show to be a loss, the trial is no worse than the
/// controller, by the performance difference lemma. Changes that lose together may gain apart, so
/// only about half are undone. Returns whether there was a loss.
bool Ascent::undo_losses(Closed& trial, Index id, Random random) {
  Stage& stage = trial.policy.stages[0];
  Node& node = stage.nodes[id];
  const Node& old = pool_.node(id, 0);
  if (node.action != old.action) return true;
  if (node.links == old.links) return false;
  bool lost = false;
  std::size_t place = 0;
  for (const Successor& next :
       workspaces_.local().updater.successors(trial.beliefs[id].belief, node.action)) {
    while (node.links[place].observation != next.observation) ++place;
    const auto value = [&](const Link& link) {
      return value_at(stage.nodes[link.node], next.belief, blocks_, stage.outside);
    };
    if (value(old.links[place]) <= value(node.links[place])) continue;
    lost = true;
    if (random.uniform() < 0.5) node.links[place] = old.links[place];
  }
  return lost;
}

/// Evaluates the trial, and takes back its changes until it beats the controller.
bool Ascent::pays(Closed& trial, double tolerance) {
  for (int attempt = 0; attempt < kMostAttempts && !stop_(); ++attempt) {
    evaluate(trial.policy, tolerance);
    if (start_value(trial.policy, model_) > value_) return true;
    std::atomic<bool> lost = false;
    const std::uint64_t seed = random_();
    parallel_for(trial.beliefs.size(), 2, [&](Index id) {
      if (undo_losses(trial, id, Random(seed, id))) lost = true;
    });
    if (!lost) break;
    for (Index id = seeds_; id < current_.beliefs.size(); ++id) {
      Node& node = trial.policy.stages[0].nodes[id];
      const Node& old = pool_.node(id, 0);
      if (node.action != old.action && random_.uniform() < 0.5) node = old;
    }
  }
  return false;
}

bool Ascent::step(Aim aim) {
  pool_.replace(current_.policy.stages[0]);
  Closed trial = grown(aim);
  parallel_for(size(), 1, [&](std::size_t offset) {
    if (stop_()) return;
    Node& node = trial.policy.stages[0].nodes[seeds_ + offset];
    for (const Index place :
         relink(node, trial.beliefs[seeds_ + offset].belief, link_margin(aim.tolerance))) {
      // A link that is never taken need not keep an idle node alive.
      Index& next = node.links[place].node;
      const bool idle = next >= seeds_ && trial.beliefs[next].mass == 0;
      if (idle) next = best_in_pool(trial.beliefs[next].belief).node;
    }
  });
  if (!pays(trial, aim.tolerance)) return false;
  accept(std::move(trial));
  return true;
}

}  // namespace pinch
