#include "policy/source_policy.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "base/parallel.hpp"
#include "model/closed_blocks.hpp"
#include "model/unroll.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// A node of the solved policy in one situation. Node `kNone` stands in where a link is missing: it
/// takes any safe action, and claims only what every policy earns.
struct Copy {
  Index stage;
  Index node;
  Index situation;

  bool operator==(const Copy&) const = default;
};

struct CopyHash {
  std::size_t operator()(const Copy& copy) const {
    constexpr std::size_t kPrime = 1'000'003;
    return (copy.stage * kPrime + copy.node) * kPrime + copy.situation;
  }
};

class Translation {
 public:
  Translation(const Policy& solved, const OrdinaryForm& form,
              std::span<const double> terminal_values)
      : solved_(solved),
        form_(form),
        shield_(form.shield()),
        source_(form.source()),
        linked_(is_controller(solved)),
        policy_{.blocks = form.unrolled_steps() ? closed_blocks(source_) : shield_.blocks(),
                .stages = std::vector<Stage>(form.unrolled_steps().value_or(solved.stages.size())),
                .finite = solved.finite || form.unrolled_steps()} {
    for (Index stage = 0; stage < policy_.stages.size(); ++stage) {
      worst_.push_back(
          worst_value(source_, policy_.finite ? stage + 1 : kInfinity, terminal_values));
    }
  }

  Policy run(bool everywhere) && {
    const std::vector<Index> starts = start_nodes(solved_, form_.model());
    for (std::size_t root = 0; root < starts.size(); ++root) {
      meet({static_cast<Index>(solved_.stages.size() - 1), starts[root], shield_.starts()[root]});
    }
    if (everywhere || !linked_ || (solved_.finite && solved_.stages.size() == 1)) meet_all();
    for (std::size_t done = 0; done < copies_.size();) {
      for_each_link(copies_[done++], [&](Index, const Copy& next) { meet(next); });
    }

    // Equal vectors go by their order, which the method may have chosen.
    std::ranges::sort(copies_, {}, [](const Copy& copy) {
      return std::tuple(copy.stage, copy.node, copy.situation);
    });
    for (const Copy& copy : copies_) {
      std::vector<Node>& nodes = policy_.stages[stage_of(copy)].nodes;
      numbers_[copy] = static_cast<Index>(nodes.size());
      nodes.emplace_back();
    }
    parallel_for(copies_.size(), 256, [&](std::size_t each) {
      const Copy& copy = copies_[each];
      policy_.stages[stage_of(copy)].nodes[numbers_.at(copy)] = translated(copy);
    });
    for (std::size_t stage = 0; stage < worst_.size(); ++stage) {
      policy_.stages[stage].outside =
          source_.has_forbidden_actions() ? below(worst_[stage]) : worst_[stage];
    }
    return std::move(policy_);
  }

 private:
  /// Dense files repeat this number, so it should print short.
  static double below(double worst) { return std::max(std::floor(2 * worst) - 1, kEndlessLoss); }

  const Node* node_of(const Copy& copy) const {
    return copy.node == kNone ? nullptr : &solved_.stages[copy.stage].nodes[copy.node];
  }

  Index action_of(const Copy& copy) const {
    return shield_.safe_action(copy.situation, copy.node == kNone ? 0 : node_of(copy)->action);
  }

  /// `kNone` after the last step.
  Index stage_of(const Copy& copy) const {
    const std::optional<Index> steps = form_.unrolled_steps();
    return steps ? *steps - 1 - form_.step(copy.situation) : copy.stage;
  }

  void meet(const Copy& copy) {
    if (stage_of(copy) != kNone && numbers_.emplace(copy, kNone).second) copies_.push_back(copy);
  }

  void meet_all() {
    std::vector<std::vector<Index>> situations(solved_.blocks.size());
    for (Index situation = 0; situation < shield_.size(); ++situation) {
      for (const Index state : form_.members(situation)) {
        for (const Index block : {kWhole, solved_.blocks.block_of(state)}) {
          std::vector<Index>& listed = situations[block];
          if (listed.empty() || listed.back() != situation) listed.push_back(situation);
        }
      }
    }
    for (Index stage = 0; stage < solved_.stages.size(); ++stage) {
      const std::vector<Node>& nodes = solved_.stages[stage].nodes;
      std::vector<std::vector<Index>> rivals(shield_.size());
      for (Index node = 0; node < nodes.size(); ++node) {
        for (const Index situation : situations[nodes[node].block])
          rivals[situation].push_back(node);
      }
      for (Index situation = 0; situation < rivals.size(); ++situation) {
        for (const Index node : undominated(solved_.stages[stage], rivals[situation], situation))
          meet({stage, node, situation});
      }
    }
  }

  /// Vectors that differ only in other situations would be so many copies in this one.
  std::vector<Index> undominated(const Stage& stage, const std::vector<Index>& nodes,
                                 Index situation) const {
    const auto covers = [&](Index high, Index low) {
      return std::ranges::all_of(form_.members(situation), [&](Index state) {
        return value_at(stage.nodes[high], state, solved_.blocks, stage.outside) >=
               value_at(stage.nodes[low], state, solved_.blocks, stage.outside);
      });
    };
    std::vector<Index> kept;
    for (const Index node : nodes) {
      if (std::ranges::any_of(kept, [&](Index other) { return covers(other, node); })) continue;
      std::erase_if(kept, [&](Index other) { return covers(node, other); });
      kept.push_back(node);
    }
    return kept;
  }

  template <typename Visit>
  void for_each_link(Copy copy, const Visit& visit) const {
    if (!linked_ || (policy_.finite && stage_of(copy) == 0)) return;
    const Node* node = node_of(copy);
    for (const auto& [observation, situation] : shield_.outcomes(copy.situation, action_of(copy))) {
      visit(observation, Copy{stage_after(copy.stage, solved_.finite),
                              node == nullptr ? kNone : node->next(observation), situation});
    }
  }

  Node translated(const Copy& copy) const {
    const std::span<const Index> members = form_.members(copy.situation);
    const double worst = worst_[stage_of(copy)];
    Node node{.action = action_of(copy),
              .block = policy_.blocks.block_of(form_.source_state(members[0]))};
    node.values.assign(policy_.blocks.states(node.block).size(),
                       source_.has_forbidden_actions() ? kEndlessLoss : worst);
    const Node* solved = node_of(copy);
    const double scale =
        unrolled_scale(source_, form_.model().discount(), form_.step(copy.situation));
    for (const Index state : members) {
      // States with one source have one future, so the greatest claim for any holds for all.
      double& value = node.values[policy_.blocks.position(node.block, form_.source_state(state))];
      value = std::max(value, worst);
      if (solved == nullptr) continue;
      value = std::max(
          value,
          value_at(*solved, state, solved_.blocks, solved_.stages[copy.stage].outside) / scale);
    }
    for_each_link(copy, [&](Index observation, const Copy& next) {
      node.links.push_back({observation, numbers_.at(next)});
    });
    return node;
  }

  const Policy& solved_;
  const OrdinaryForm& form_;
  const Shield& shield_;
  const Model& source_;
  bool linked_;
  Policy policy_;
  std::vector<double> worst_;  ///< By stage.
  std::vector<Copy> copies_;
  std::unordered_map<Copy, Index, CopyHash> numbers_;
};

}  // namespace

Policy source_policy(const Policy& solved, const OrdinaryForm& form,
                     std::span<const double> terminal_values, bool everywhere) {
  return Translation(solved, form, terminal_values).run(everywhere);
}

}  // namespace pinch
