#include "solvers/exact/point_backups.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "model/belief.hpp"
#include "policy/backup.hpp"

namespace pinch {
namespace {

class PointBackup {
 public:
  PointBackup(const Model& model, const Blocks& blocks, const Stage& later,
              const DoubleTiles& tiles)
      : model_(&model),
        later_(&later),
        tiles_(&tiles),
        updater_(model),
        backup_(model, blocks),
        defaults_(model.actions()) {}

  Node at(SparseView belief, const Node* incumbent, double margin) {
    Index action = 0;
    double best = -kInfinity;
    for (Index each = 0; each < model_->actions(); ++each) {
      const bool held = incumbent != nullptr && incumbent->action == each;
      const double value = action_value(belief, each) + (held ? margin : 0);
      if (value > best) action = each;
      best = std::max(best, value);
    }
    const bool held = incumbent != nullptr && incumbent->action == action;
    Node node{.action = action,
              .values = std::vector<double>(model_->states()),
              .links = held ? incumbent->links : default_links(action)};
    relink(node, belief, held ? margin : -kInfinity);
    backup_.values(node, *later_, node.values);
    return node;
  }

  void relink(Node& node, SparseView belief, double margin) {
    auto link = node.links.begin();
    for (const Successor& next : updater_.successors(belief, node.action)) {
      link = std::find_if(link, node.links.end(),
                          [&](const Link& each) { return each.observation >= next.observation; });
      if (link == node.links.end() || link->observation != next.observation) continue;
      const DoubleTiles::Leader leader = tiles_->leader(next.belief, 0);
      const double gain = next.probability * (leader.score - tiles_->dot(next.belief, link->node));
      if (gain > margin) link->node = leader.index;
      count_scan(belief, next);
    }
  }

  std::uint64_t take_work() { return std::exchange(work_, 0); }

 private:
  void count_scan(SparseView belief, const Successor& next) {
    work_ += 500 + next.belief.size() * (tiles_->size() + EffortBudget::kScalar * belief.size());
  }

  double action_value(SparseView belief, Index action) {
    double future = 0;
    for (const Successor& next : updater_.successors(belief, action)) {
      future += next.probability * tiles_->highest(next.belief).score;
      count_scan(belief, next);
    }
    return dot(belief, model_->rewards(action)) + model_->discount() * future;
  }

  /// Observations that a belief rules out get the links that are best at the uniform belief.
  const std::vector<Link>& default_links(Index action) {
    std::vector<Link>& links = defaults_[action];
    if (links.empty()) {
      const std::vector<double> uniform(model_->states(), 1.0 / model_->states());
      for (const Successor& next : updater_.successors(to_sparse(uniform), action)) {
        links.push_back({next.observation, tiles_->leader(next.belief, 0).index});
      }
    }
    return links;
  }

  const Model* model_;
  const Stage* later_;
  const DoubleTiles* tiles_;
  BeliefUpdater updater_;
  Backup backup_;
  std::vector<std::vector<Link>> defaults_;
  std::uint64_t work_ = 0;
};

}  // namespace

Stage point_backups(const Model& model, const Stage& later, const SparseMatrix& beliefs,
                    const Stage& incumbents, double margin, EffortBudget& effort) {
  effort.make_room(static_cast<double>(beliefs.rows() + 2 * later.nodes.size()) * model.states());
  const Blocks blocks(model.states());
  const DoubleTiles tiles = tiles_of(vectors_of(later));
  PerThread<PointBackup> backups([&] { return PointBackup(model, blocks, later, tiles); });
  Stage stage{.nodes = std::vector<Node>(beliefs.rows())};
  parallel_for(beliefs.rows(), 1 + 500 / model.states(), [&](std::size_t row) {
    const Node* incumbent = incumbents.nodes.empty() ? nullptr : &incumbents.nodes[row];
    PointBackup& backup = backups.local();
    stage.nodes[row] = backup.at(beliefs.row(row), incumbent, margin);
    effort.spend(backup.take_work() + backup_work(model, 1));
  });
  return stage;
}

Stage close_graph(const Model& model, const ValueFunction& function, const Vectors& later,
                  double margin, EffortBudget& effort) {
  effort.make_room(3.0 * static_cast<double>(function.stage.nodes.size()) * model.states());
  const DoubleTiles tiles = tiles_of(vectors_of(function.stage));
  std::vector<Index> successors(later.size());
  parallel_for(later.size(), 256, [&](std::size_t index) {
    effort.spend(std::uint64_t{tiles.size()} * tiles.length());
    successors[index] = tiles.closest(later[index]).index;
  });

  const Blocks blocks(model.states());
  PerThread<PointBackup> backups([&] { return PointBackup(model, blocks, function.stage, tiles); });
  Stage closed = function.stage;
  parallel_for(closed.nodes.size(), 256, [&](std::size_t index) {
    for (Link& link : closed.nodes[index].links) link.node = successors[link.node];
    PointBackup& backup = backups.local();
    backup.relink(closed.nodes[index], function.witnesses.row(index), margin);
    effort.spend(backup.take_work());
  });
  return closed;
}

}  // namespace pinch
