// A lower bound that grows by point-based backups, and is at every moment a closed controller.
//
// Each new vector links to the ones that it was backed up from, and those are kept even once they
// no longer compete. The best vector at a belief is therefore always earned (see policy.hpp), and a
// search can stop at any time. `collect` frees what nothing leads to.
//
// Const functions may run in parallel, each thread with its own `Workspace`.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bounds/informed_bounds.hpp"
#include "model/belief.hpp"
#include "policy/backup.hpp"
#include "policy/vector_set.hpp"

namespace pinch {

/// The best vector found so far at one belief. Looking again scans only newer vectors.
struct Lookup {
  Best best;
  Index seen = 0;
  Index generation = 0;
};

class LowerBound {
 public:
  struct Workspace {
    Workspace(const Model& model, const Blocks& blocks) : updater(model), backup(model, blocks) {}

    BeliefUpdater updater;
    Backup backup;
    VectorSet::Scratch scan;
    std::vector<VectorSet::Query> queries;
    std::map<const Model*, std::unique_ptr<Workspace>> changed;  ///< See `workspace_at`.
  };

  /// `seed` is an earned controller whose nodes belong to `kWhole`, such as `blind_policy`; it sets
  /// the number of stages. `upper` only keeps the scans precise.
  LowerBound(const Model& model, const Blocks& blocks, Policy seed, const ActionValues& upper);

  bool finite() const { return policy_.finite; }
  Index next_stage(Index stage) const { return stage_after(stage, policy_.finite); }

  /// Lets lookups ignore each state that can change no value by this much. They are then quicker,
  /// and may take a vector that is a little worse than the best.
  void set_negligible(double value) { negligible_ = value; }

  /// Brings a lookup up to date, and returns its value.
  double look_up(SparseView belief, Index stage, Lookup& lookup, Workspace& workspace) const;

  /// The same for each successor, at that stage. Returns their expected value.
  double look_up(std::span<const Successor> successors, Index stage, std::span<Lookup> lookups,
                 Workspace& workspace) const;

  /// The model whose tables hold at a stage.
  const Model& tables(Index stage) const {
    if (!model_->changes()) return *model_;
    return model_->at_step(static_cast<Index>(policy_.stages.size()) - 1 - stage);
  }
  /// The workspace whose `updater` and `backup` use those tables.
  Workspace& workspace_at(Index stage, Workspace& workspace) const;

  /// The action's reward; at the last step of a horizon, with the terminal values that follow.
  double immediate_value(SparseView belief, Index stage, Index action) const {
    return dot(belief,
               next_stage(stage) == kNone ? node(action, 0).values : tables(stage).rewards(action));
  }

  /// The value of an action at a belief. `lookups` gets or keeps one entry per successor.
  double action_value(SparseView belief, Index stage, Index action, std::vector<Lookup>& lookups,
                      Workspace& workspace) const;

  /// The node that takes an action at a belief and then follows these up-to-date lookups.
  Node make_node(SparseView belief, Index stage, Index action, std::span<const Lookup> lookups,
                 Workspace& workspace) const;

  /// Adds a node made for `witness`, which must outlive this bound, and returns its id.
  Index add(Node node, Index stage, SparseView witness);

  const Stage& stage(Index number) const { return policy_.stages[number]; }
  const Node& node(Index id, Index stage) const { return policy_.stages[stage].nodes[id]; }

  /// Adds every node of an earned controller with the same blocks and stages.
  void adopt(const Policy& policy);
  /// The same for one without horizon whose first nodes are the seeds, with a witness for each.
  void adopt(const Stage& controller, const std::function<SparseView(Index)>& witness_of);

  /// Starts afresh from an earned controller without horizon, whose first nodes are the seeds.
  void replace(Stage controller);

  /// Notes that a lookup's vector is of use now, as are those added until the next call. `retire`
  /// spares those used since a given time.
  void touch(const Lookup& lookup, Index stage, Index now);
  /// Takes the other vectors out of the scans. They stay in the controller.
  void retire(Index unused_since);

  /// Puts a lookup's vector back in the scans if it has retired. Otherwise a backup at
  /// that belief could gain nothing, while no other lookup could find what it had gained before.
  void revive(Lookup& lookup, Index stage, SparseView belief, Workspace& workspace);

  /// Frees the nodes that neither the start nor a competing node can reach. Ids stay as they are.
  void collect();

  /// The ids in the scans, at the first stage.
  std::vector<Index> competitors() const;

  /// The belief that a node of the first stage was made for; seeds and resumed nodes have none.
  SparseView witness(Index id) const { return uses_[0][id].witness; }

  /// The value at the model's start.
  double start_value(Workspace& workspace);

  struct Size {
    std::size_t vectors = 0;
    std::size_t values = 0;
  };
  /// The nodes that have an id, freed or not.
  std::size_t added() const;
  Size stored() const { return stored_; }
  Size competing() const { return competing_; }
  /// What one state of a look-ahead costs, relative to one with few vectors to scan.
  double scan_cost() const;

  /// What `release` would return.
  Size reachable() const;

  /// The nodes that the start could reach at the last `start_value`, copied or moved.
  Policy policy() const;
  Policy release() &&;
  /// Each root's node at the last `start_value`.
  std::vector<Index> starts() const;

  Policy seeds() const;

 private:
  struct NodeUse {
    SparseView witness;
    Index last_used = 0;
    bool retired = false;
    bool freed = false;
    std::shared_ptr<const Belief> own_witness;
  };
  struct Region {
    VectorSet vectors;
    std::vector<Index> latest;  ///< For each action, its newest node.
  };

  const Region* region(Index stage, Index block) const {
    return regions_[std::size_t{stage} * blocks_->size() + block].get();
  }
  void count_competitors(std::size_t before, std::size_t added, Index block);
  void enter(Index id, Index stage);
  void improve(Index stage, Index block, std::span<const VectorSet::Query> queries,
               Workspace& workspace) const;
  VectorSet::Query resume(SparseView belief, Index stage, Lookup& lookup) const;

  const Model* model_;
  const Blocks* blocks_;
  Policy policy_;
  Index seeds_;  ///< The first nodes of each stage, which compete in every block.
  std::vector<std::vector<double>> ceilings_;
  std::vector<std::vector<NodeUse>> uses_;
  std::vector<std::unique_ptr<Region>> regions_;
  std::vector<Lookup> root_lookups_;
  Index generation_ = 1;
  Index now_ = 0;
  double negligible_ = 0;
  Size stored_;
  Size competing_;
  std::size_t squared_counts_ = 0;  ///< Of the competing vectors, summed over the regions.
};

}  // namespace pinch
