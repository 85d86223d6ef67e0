// The part of `LowerBound` that takes old nodes out of the scans, and out of memory.
#include <algorithm>
#include <iterator>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/lower_bound.hpp"
#include "controllers/controller.hpp"

namespace pinch {

void LowerBound::touch(const Lookup& lookup, Index stage, Index now) {
  now_ = now;
  if (lookup.generation == generation_) records_[stage][lookup.best.node].last_used = now;
}

void LowerBound::retire(Index unused_since) {
  parallel_for(regions_.size(), 1 + regions_.size() / 16, [&](std::size_t index) {
    if (!regions_[index]) return;
    std::vector<Record>& records = records_[index / blocks_->size()];
    regions_[index]->vectors.keep_if([&](Index id) {
      if (id >= seeds_) records[id].retired = records[id].last_used < unused_since;
      return !records[id].retired;
    });
  });
}

void LowerBound::revive(Lookup& lookup, Index stage, SparseView belief, Workspace& workspace) {
  const auto retired = [&] { return records_[stage][lookup.best.node].retired; };
  if (lookup.generation != generation_ || !retired()) return;
  look_up(belief, stage, lookup, workspace);
  if (retired()) lookup.best.node = add(node(lookup.best.node, stage), stage, belief);
}

void LowerBound::collect() {
  std::vector<std::vector<Index>> wanted(policy_.stages.size());
  wanted.back() = starts();
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!regions_[index]) continue;
    std::vector<Index>& ids = wanted[index / blocks_->size()];
    std::ranges::copy(regions_[index]->vectors.ids(), std::back_inserter(ids));
    // A new node may borrow the links of these.
    std::ranges::remove_copy(regions_[index]->latest, std::back_inserter(ids), kNone);
  }
  const std::vector<std::vector<bool>> reached = reachable_by_stage(policy_, wanted);
  for (std::size_t stage = 0; stage < reached.size(); ++stage) {
    for (Index id = seeds_; id < reached[stage].size(); ++id) {
      if (reached[stage][id] || records_[stage][id].freed) continue;
      records_[stage][id] = {.retired = true, .freed = true};
      --stored_.vectors;
      stored_.values -= std::exchange(policy_.stages[stage].nodes[id], {}).values.size();
    }
  }
}

Stage LowerBound::relinked(std::vector<Index>& survivors) const {
  const std::vector<Node>& nodes = policy_.stages[0].nodes;
  std::vector<Index> heir(nodes.size(), kNone);
  for (const auto& each : regions_) {
    if (!each) continue;
    for (const Index id : each->vectors.ids()) heir[id] = 0;
  }
  for (Index id = 0; id < nodes.size(); ++id) {
    // Seeds and resumed nodes have no witness to find an heir at.
    const Record& record = records_[0][id];
    if (heir[id] == kNone && (record.freed || !record.witness.empty())) continue;
    heir[id] = static_cast<Index>(survivors.size());
    survivors.push_back(id);
  }

  Stage stage{.nodes = std::vector<Node>(survivors.size()), .outside = policy_.stages[0].outside};
  PerThread<Workspace> workspaces([&] { return Workspace(*model_, *blocks_); });
  parallel_for(survivors.size(), 8, [&](std::size_t index) {
    Node& node = stage.nodes[index] = nodes[survivors[index]];
    Workspace& workspace = workspaces.local();
    const auto successors =
        workspace.updater.successors(records_[0][survivors[index]].witness, node.action);
    std::vector<Lookup> lookups(successors.size());
    look_up(successors, 0, lookups, workspace);
    std::size_t next = 0;
    for (Link& link : node.links) {
      if (next < successors.size() && successors[next].observation == link.observation) {
        link.node = lookups[next++].best.node;
      } else if (heir[link.node] == kNone) {
        Lookup lookup;
        look_up(records_[0][link.node].witness, 0, lookup, workspace);
        link.node = lookup.best.node;
      }
      link.node = heir[link.node];
    }
  });
  return stage;
}

bool LowerBound::compact(const Precision& precision, double least_value, Keep keep, AtDip at_dip) {
  std::vector<Index> survivors;
  Policy compacted{.blocks = *blocks_};
  compacted.stages.push_back(relinked(survivors));
  if (keep == Keep::kReachable) {
    std::vector<Index> wanted = start_nodes(compacted, *model_);
    for (Index seed = 0; seed < seeds_; ++seed) wanted.push_back(seed);
    const std::vector<bool> reached = reachable_nodes(compacted, wanted)[0];
    for (Index node = 0; node < survivors.size(); ++node) {
      if (!reached[node]) survivors[node] = kNone;
    }
    std::erase(survivors, kNone);
    keep_reachable(compacted, wanted);
  }
  // A link that closes a loop without reward shows within a few sweeps.
  const std::vector<Index> first_nodes = start_nodes(compacted, *model_);
  const auto stop = [&] {
    const Stage& stage = compacted.stages[0];
    const Index* node = first_nodes.data();
    double value = 0;
    for (const auto& [probability, belief] : model_->roots()) {
      value += probability * value_at(stage.nodes[*node++], belief, *blocks_, stage.outside);
    }
    const bool dipped = value < least_value - 30 * precision.tolerance;
    return (dipped && at_dip == AtDip::kGiveUp) || (precision.stop && precision.stop());
  };
  evaluate_controller(*model_, *blocks_, compacted.stages[0], {precision.tolerance, stop}, seeds_);
  if (pinch::start_value(compacted, *model_) < least_value) return false;

  std::vector<Record> records;
  records.reserve(survivors.size());
  for (const Index id : survivors) records.push_back(records_[0][id]);
  replace(std::move(compacted.stages[0]));
  records_[0] = std::move(records);
  return true;
}

}  // namespace pinch
