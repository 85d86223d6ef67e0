#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "explanation/parts.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

using StatePair = std::array<Index, 2>;

/// A range this narrow is rounding, unless it is a corner, where the state is certain.
constexpr double kSliver = 1e-9;

template <typename Label>
std::map<Index, std::vector<Index>> grouped(std::span<const Index> states, const Label& label) {
  std::map<Index, std::vector<Index>> groups;
  for (const Index state : states) groups[label(state)].push_back(state);
  return groups;
}

/// States in which nothing more is at stake sway no choice, and so do not count.
std::vector<StatePair> doubted_pairs(const World& world) {
  const Model& model = world.model();
  if (model.states() == 2 && model.data().visible_values == 1) return {{0, 1}};
  std::vector<Index> live;
  for (Index state = 0; state < model.states(); ++state) {
    if (!world.over(state)) live.push_back(state);
  }
  std::optional<Blocks> blocks;
  std::vector<StatePair> pairs;
  for (const auto& [seen, part] :
       grouped(live, [&](Index each) { return model.visible_part(each); })) {
    if (part.size() > 2 && !blocks) blocks = find_blocks(model);
    const auto block_of = [&, split = part.size() > 2](Index state) {
      return split ? blocks->block_of(state) : kWhole;
    };
    for (const auto& [block, states] : grouped(part, block_of)) {
      if (states.size() == 2) pairs.push_back({states[0], states[1]});
    }
  }
  // A first belief may span blocks.
  for (const Root& root : model.roots()) {
    if (root.belief.size() == 2) pairs.push_back({root.belief[0].index, root.belief[1].index});
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

/// The states that some action leads to from these.
std::vector<Index> one_step_on(const Model& model, const std::vector<Index>& states,
                               std::vector<bool>& marked) {
  std::vector<Index> next;
  for (const Index state : states) {
    for (Index action = 0; action < model.actions(); ++action) {
      for (const Entry& entry : model.transitions(action, state)) {
        if (!marked[entry.index]) next.push_back(entry.index);
        marked[entry.index] = true;
      }
    }
  }
  return next;
}

/// Ends the last range at `from`, and lets the action have the rest.
void switch_to(std::vector<ActionRange>& ranges, double from, Index action) {
  if (from < kSliver) from = 0;
  if (from > 1 - kSliver) from = 1;
  if (ranges.size() > 1 && from - ranges.back().from < kSliver) ranges.pop_back();
  if (!ranges.empty() && ranges.back().action == action) {
    ranges.back().to = 1;
    return;
  }
  if (!ranges.empty()) ranges.back().to = from;
  ranges.push_back({from, 1, action});
}

/// A vector along the probability of the first state.
struct Line {
  double at_zero;
  double at_one;
  Index action;
  double from = 0;  ///< Where it starts to be the best.
};

std::vector<ActionRange> upper_envelope(std::vector<Line> lines) {
  std::ranges::stable_sort(lines, std::greater(),
                           [](const Line& line) { return std::pair(line.at_zero, line.at_one); });
  std::vector<Line> best;
  for (Line line : lines) {
    if (!best.empty() && line.at_one <= best.back().at_one) continue;
    for (; !best.empty(); best.pop_back()) {
      // Differences of like ends stay accurate beside a huge penalty.
      const double lead = best.back().at_zero - line.at_zero;
      line.from = lead / (lead + (line.at_one - best.back().at_one));
      if (best.size() == 1 || line.from > best.back().from) break;
    }
    best.push_back(line);
  }
  std::vector<ActionRange> ranges;
  for (const Line& line : best) switch_to(ranges, line.from, line.action);
  return ranges;
}

class StageLines {
 public:
  StageLines(const Stage& stage, const Blocks& blocks) : stage_(stage), blocks_(blocks) {
    for (const Node& node : stage.nodes) by_block_.emplace(node.block, &node);
  }

  std::vector<Line> along(StatePair pair, const Model& tables) const {
    const auto value = [&](const Node& node, Index state) {
      if (tables.forbids(node.action, state)) return kEndlessLoss;
      return std::max(value_at(node, state, blocks_, stage_.outside), kEndlessLoss);
    };
    std::vector<Line> lines;
    for (const Index block :
         std::set{kWhole, blocks_.block_of(pair[0]), blocks_.block_of(pair[1])}) {
      for (auto [at, end] = by_block_.equal_range(block); at != end; ++at) {
        const Node& node = *at->second;
        lines.push_back({value(node, pair[1]), value(node, pair[0]), node.action});
      }
    }
    return lines;
  }

 private:
  const Stage& stage_;
  const Blocks& blocks_;
  std::multimap<Index, const Node*> by_block_;
};

/// Looking ahead has no lines to cross, so this asks the agent on a grid, and bisects each change.
std::vector<ActionRange> probe(Agent& agent, Index step, StatePair pair) {
  constexpr int kCells = 500;
  const auto action_at = [&](double first) {
    Belief belief{{pair[0], first}, {pair[1], 1 - first}};
    std::erase_if(belief, [](const Entry& entry) { return entry.value == 0; });
    if (step == 0 || !agent.resume(belief, step, Random(0))) agent.begin(belief, Random(0));
    return agent.act();
  };
  std::vector<ActionRange> ranges{{0, 1, action_at(0)}};
  for (int cell = 0; cell < kCells; ++cell) {
    const double end = (cell + 1.0) / kCells;
    const Index last = action_at(end);
    for (double low = 1.0 * cell / kCells; ranges.back().action != last;) {
      const Index before = ranges.back().action;
      double high = end;
      while (high - low > kSliver / 2) {
        const double middle = (low + high) / 2;
        (action_at(middle) == before ? low : high) = middle;
      }
      switch_to(ranges, high, action_at(high));
      low = high;
    }
  }
  return ranges;
}

}  // namespace

std::vector<Thresholds> find_thresholds(const World& world, const Policy& policy,
                                        const Player& player, Play play) {
  const Model& model = world.model();
  const bool by_lines = policy.has_vectors() && play != Play::kLookahead;
  if (!policy.has_vectors() && !std::holds_alternative<LookaheadValues>(policy.form)) return {};
  const std::vector<StatePair> pairs = doubted_pairs(world);
  if (pairs.empty()) return {};

  std::vector<Index> states;
  std::vector<bool> possible(model.states());
  for (const Entry& entry : model.start()) {
    states.push_back(entry.index);
    possible[entry.index] = true;
  }
  while (!policy.finite && !states.empty()) states = one_step_on(model, states, possible);

  const std::unique_ptr<Agent> agent = by_lines ? nullptr : player.make_agent();
  std::vector<Thresholds> all;
  for (Index step = 0; step < policy.stages.size(); ++step) {
    const StageLines lines(policy.stages[policy.stages.size() - 1 - step], policy.blocks);
    for (const StatePair pair : pairs) {
      if (!possible[pair[0]] && !possible[pair[1]]) continue;
      Thresholds found{policy.finite ? std::optional(step) : std::nullopt, pair[0], pair[1],
                       by_lines ? upper_envelope(lines.along(pair, model.at_step(step)))
                                : probe(*agent, step, pair)};
      if (!found.ranges.empty()) all.push_back(std::move(found));
    }
    possible.assign(model.states(), false);
    states = one_step_on(model.at_step(step), states, possible);
  }
  return all;
}

}  // namespace pinch
