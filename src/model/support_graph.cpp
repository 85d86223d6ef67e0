#include "model/support_graph.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/belief.hpp"
#include "model/reachability.hpp"

namespace pinch {
namespace {

/// Has a vertex for each state of each support.
class SupportGraph {
 public:
  SupportGraph(const Model& model, const std::vector<bool>& goals)
      : model_(&model), goals_(&goals), updater_(model) {
    for (const Root& root : model.roots()) support_of(root.belief);
    roots_ = supports_.size();
    constexpr std::size_t kMostWork = 1'000'000;
    for (Index support = 0; support < supports_.size() && work_ < kMostWork; ++support) {
      for (Index action = 0; action < model.actions(); ++action) add_move(support, action);
      explored_ = support + 1;
    }
  }

  /// Strikes out supports with a state that cannot reach a goal, and moves that may lead to them.
  bool start_wins() const {
    std::vector<bool> lost(supports_.size());
    for (bool changed = true; changed;) {
      changed = false;
      const std::vector<bool> hopeful = can_reach(won(), safe_edges(lost));
      for (Index support = 0; support < explored_; ++support) {
        const auto first = hopeful.begin() + firsts_[support];
        const auto last = hopeful.begin() + firsts_[support + 1];
        if (!lost[support] && std::find(first, last, false) != last) lost[support] = changed = true;
      }
    }
    return std::none_of(lost.begin(), lost.begin() + roots_, [](bool each) { return each; });
  }

 private:
  struct Move {
    std::vector<Index> outcomes;
    std::vector<std::pair<Index, Index>> edges;
  };

  /// Goal states need no further thought, so supports leave them out.
  Index support_of(SparseView belief) {
    std::vector<Index> states;
    for (const Entry& entry : belief) {
      if (!(*goals_)[entry.index]) states.push_back(entry.index);
    }
    work_ += 20 + belief.size();
    const auto [known, added] = numbers_.emplace(states, supports_.size());
    if (added) {
      firsts_.push_back(firsts_.back() + static_cast<Index>(states.size()));
      supports_.push_back(std::move(states));
    }
    return known->second;
  }

  /// Vertex zero stands for every goal state.
  Index vertex(Index support, Index state) const {
    if ((*goals_)[state]) return 0;
    const std::vector<Index>& states = supports_[support];
    return firsts_[support] +
           static_cast<Index>(std::ranges::lower_bound(states, state) - states.begin());
  }

  void add_move(Index support, Index action) {
    Belief belief;
    for (const Index state : supports_[support]) belief.push_back({state, 1});
    if (belief.empty()) return;
    Move& move = moves_.emplace_back();
    std::map<Index, Index> outcome_of;
    for (const Successor& next : updater_.successors(belief, action)) {
      move.outcomes.push_back(outcome_of[next.observation] = support_of(next.belief));
    }
    for (const Entry& from : belief) {
      for (const Entry& to : model_->transitions(action, from.index)) {
        for (const Entry& seen : model_->emissions(action, to.index)) {
          move.edges.emplace_back(vertex(support, from.index),
                                  vertex(outcome_of[seen.index], to.index));
        }
      }
    }
    work_ += move.edges.size();
  }

  std::vector<bool> won() const {
    std::vector<bool> marks(firsts_.back());
    std::fill(marks.begin() + firsts_[explored_], marks.end(), true);
    marks[0] = true;
    return marks;
  }

  Predecessors safe_edges(const std::vector<bool>& lost) const {
    Predecessors predecessors(firsts_.back());
    for (const Move& move : moves_) {
      if (std::ranges::any_of(move.outcomes, [&](Index next) { return lost[next]; })) continue;
      for (const auto& [from, to] : move.edges) predecessors[to].push_back(from);
    }
    return predecessors;
  }

  const Model* model_;
  const std::vector<bool>* goals_;
  BeliefUpdater updater_;
  std::map<std::vector<Index>, Index> numbers_;
  std::vector<std::vector<Index>> supports_;
  std::vector<Index> firsts_{1};  ///< The first vertex of each support.
  std::vector<Move> moves_;
  std::ptrdiff_t roots_ = 0;
  Index explored_ = 0;
  std::size_t work_ = 0;
};

}  // namespace

bool may_surely_reach(const Model& model, const std::vector<bool>& goals) {
  return SupportGraph(model, goals).start_wins();
}

}  // namespace pinch
