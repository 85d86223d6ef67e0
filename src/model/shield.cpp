#include "model/shield.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "model/closed_blocks.hpp"
#include "model/reachability.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

using Situation = Shield::Situation;

bool has_action(const Situation& situation) {
  return std::ranges::any_of(situation.outcomes, [](const auto& each) { return !each.empty(); });
}

/// The blocks in which the support matters: those that can lead to one whose states disagree on
/// what is forbidden, or forbid everything.
std::vector<bool> delicate_blocks(const Model& model, const Blocks& blocks) {
  std::vector<bool> delicate(blocks.size());
  if (!model.has_forbidden_actions()) return delicate;
  for (Index state = 0; state < model.states(); ++state) {
    const Index block = blocks.block_of(state);
    bool dead = true;
    for (Index action = 0; action < model.actions(); ++action) {
      const bool forbidden = model.forbids(action, state);
      if (forbidden != model.forbids(action, blocks.states(block)[0])) delicate[block] = true;
      dead = dead && forbidden;
    }
    if (dead) delicate[block] = true;
  }
  if (std::ranges::find(delicate, true) == delicate.end()) return delicate;
  Predecessors predecessors(blocks.size());
  for (Index state = 0; state < model.states(); ++state) {
    const Index block = blocks.block_of(state);
    for (Index action = 0; action < model.actions(); ++action) {
      for (const Entry& next : model.transitions(action, state)) {
        std::vector<Index>& before = predecessors[blocks.block_of(next.index)];
        if (before.empty() || before.back() != block) before.push_back(block);
      }
    }
  }
  return can_reach(std::move(delicate), predecessors);
}

/// Lists the supports that allowed actions lead to, breadth first.
class SupportSearch {
 public:
  SupportSearch(const Model& model, const Blocks& blocks)
      : model_(model),
        blocks_(blocks),
        delicate_(delicate_blocks(model, blocks)),
        of_block_(blocks.size(), kNone),
        is_reached_(model.states()),
        seen_in_(model.observations()) {
    for (const Root& root : model.roots()) {
      std::vector<Index> states;
      for (const Entry& entry : root.belief) states.push_back(entry.index);
      starts.push_back(number(states, {}));
    }
    explore();
    // A policy should serve every state that it can, reachable or not.
    for (Index state = 0; state < model.states(); ++state) {
      if (!delicate_[blocks.block_of(state)]) number({state}, {});
    }
    explore();
  }

  bool by_blocks() const { return std::ranges::find(delicate_, true) == delicate_.end(); }

  std::optional<DeadEnd> first_dead_end() const {
    const auto dead = std::ranges::find_if_not(situations, has_action);
    if (dead == situations.end()) return std::nullopt;
    DeadEnd found{.states = dead->states};
    for (const Arrival* arrival = &arrivals_[dead - situations.begin()]; arrival->from != kNone;
         arrival = &arrivals_[arrival->from]) {
      found.history.push_back(arrival->step);
    }
    std::ranges::reverse(found.history);
    return found;
  }

  std::vector<Situation> situations;
  std::vector<Index> starts;

 private:
  struct Arrival {
    Index from = kNone;
    DeadEnd::Step step{};
  };

  Index number(const std::vector<Index>& support, const Arrival& arrival) {
    const Index block = blocks_.block_of(support[0]);
    Index& known =
        delicate_[block] ? of_support_.try_emplace(support, kNone).first->second : of_block_[block];
    if (known != kNone) return known;
    known = static_cast<Index>(situations.size());
    const std::span<const Index> states = delicate_[block] ? support : blocks_.states(block);
    situations.push_back({.states = {states.begin(), states.end()}});
    arrivals_.push_back(arrival);
    listed_ += states.size();
    if (const std::size_t limit = 2'000'000 + std::size_t{4} * model_.states(); listed_ > limit) {
      throw InputError(fmt::format(
          "the forbidden actions depend on which states the agent may be in, and the sets of such "
          "states pass the limit of {} members in all; let it observe more of what forbids them",
          limit));
    }
    return known;
  }

  void explore() {
    for (; explored_ < situations.size(); ++explored_) {
      std::vector<std::vector<Shield::Outcome>> outcomes(model_.actions());
      for (Index action = 0; action < model_.actions(); ++action) {
        const auto forbids = [&](Index state) { return model_.forbids(action, state); };
        if (std::ranges::none_of(situations[explored_].states, forbids)) {
          outcomes[action] = follow(explored_, action);
        }
      }
      situations[explored_].outcomes = std::move(outcomes);
    }
  }

  /// Uses no probabilities, which could underflow.
  std::vector<Shield::Outcome> follow(Index from, Index action) {
    reached_.clear();
    for (const Index state : situations[from].states) {
      for (const Entry& next : model_.transitions(action, state)) {
        if (!is_reached_[next.index]) reached_.push_back(next.index);
        is_reached_[next.index] = true;
      }
    }
    std::ranges::sort(reached_);
    std::vector<Shield::Outcome> outcomes;
    for (const Index state : reached_) {
      is_reached_[state] = false;
      for (const Entry& seen : model_.emissions(action, state)) {
        if (seen_in_[seen.index].empty()) outcomes.push_back({seen.index, kNone});
        seen_in_[seen.index].push_back(state);
      }
    }
    std::ranges::sort(outcomes, {}, &Shield::Outcome::observation);
    for (auto& [observation, situation] : outcomes) {
      situation = number(seen_in_[observation], {from, {action, observation}});
      seen_in_[observation].clear();
    }
    return outcomes;
  }

  const Model& model_;
  const Blocks& blocks_;
  std::vector<bool> delicate_;
  std::vector<Index> of_block_;
  std::map<std::vector<Index>, Index> of_support_;
  std::vector<Arrival> arrivals_;
  Index explored_ = 0;
  std::size_t listed_ = 0;

  std::vector<Index> reached_;
  std::vector<bool> is_reached_;
  std::vector<std::vector<Index>> seen_in_;  ///< By observation.
};

/// Strikes out each action that may lead to a situation without any, until there are no more.
void strike_unsafe_actions(std::vector<Situation>& situations) {
  std::vector<std::vector<std::pair<Index, Index>>> ways_in(situations.size());
  std::vector<Index> lost;
  for (Index from = 0; from < situations.size(); ++from) {
    if (!has_action(situations[from])) lost.push_back(from);
    for (Index action = 0; action < situations[from].outcomes.size(); ++action) {
      for (const auto& outcome : situations[from].outcomes[action]) {
        ways_in[outcome.situation].emplace_back(from, action);
      }
    }
  }
  for (std::size_t done = 0; done < lost.size(); ++done) {
    for (const auto& [from, action] : ways_in[lost[done]]) {
      if (std::exchange(situations[from].outcomes[action], {}).empty()) continue;
      if (!has_action(situations[from])) lost.push_back(from);
    }
  }
}

/// Numbers the situations so that those of one block with the same futures agree (Moore 1956).
/// Those without an action get `kNone`.
std::vector<Index> equivalence_classes(const std::vector<Situation>& situations,
                                       const Blocks& blocks) {
  std::vector<Index> classes;
  classes.reserve(situations.size());
  for (const Situation& each : situations) classes.push_back(blocks.block_of(each.states[0]));
  for (std::size_t count = 0;;) {
    std::map<std::vector<Index>, Index> numbers;
    std::vector<Index> finer(situations.size(), kNone);
    for (Index each = 0; each < situations.size(); ++each) {
      if (!has_action(situations[each])) continue;
      std::vector<Index> signature{classes[each]};
      for (const auto& outcomes : situations[each].outcomes) {
        for (const auto& [observation, next] : outcomes) {
          signature.push_back(observation);
          signature.push_back(classes[next]);
        }
        signature.push_back(kNone);
      }
      finer[each] = numbers.try_emplace(std::move(signature), numbers.size()).first->second;
    }
    classes = std::move(finer);
    if (std::exchange(count, numbers.size()) == numbers.size()) return classes;
  }
}

std::vector<Situation> merged(std::vector<Situation> situations,
                              const std::vector<Index>& classes) {
  std::vector<Situation> kept;
  for (Index each = 0; each < situations.size(); ++each) {
    if (classes[each] == kNone) continue;
    if (classes[each] == kept.size()) {
      kept.push_back(std::move(situations[each]));
    } else {
      std::ranges::copy(situations[each].states, std::back_inserter(kept[classes[each]].states));
    }
  }
  for (auto& [states, by_action] : kept) {
    std::ranges::sort(states);
    states.erase(std::unique(states.begin(), states.end()), states.end());
    for (auto& outcomes : by_action) {
      for (auto& outcome : outcomes) outcome.situation = classes[outcome.situation];
    }
  }
  return kept;
}

}  // namespace

Shield::Shield(const Model& model) : blocks_(closed_blocks(model)) {
  SupportSearch search(model, blocks_);
  by_blocks_ = search.by_blocks();
  dead_end_ = search.first_dead_end();
  situations_ = std::move(search.situations);
  starts_ = std::move(search.starts);
  if (by_blocks_) return;
  if (dead_end_) {
    strike_unsafe_actions(situations_);
    dead_end_->avoidable =
        std::ranges::all_of(starts_, [&](Index start) { return has_action(situations_[start]); });
  }
  const std::vector<Index> classes = equivalence_classes(situations_, blocks_);
  situations_ = merged(std::move(situations_), classes);
  for (Index& start : starts_) start = classes[start];
}

Index Shield::safe_action(Index situation, Index action) const {
  if (!outcomes(situation, action).empty()) return action;
  Index first = 0;
  while (outcomes(situation, first).empty()) ++first;
  return first;
}

Index Shield::next(Index situation, Index action, Index observation) const {
  const std::span<const Outcome> all = outcomes(situation, action);
  const auto found = std::ranges::lower_bound(all, observation, {}, &Outcome::observation);
  return found != all.end() && found->observation == observation ? found->situation : kNone;
}

}  // namespace pinch
