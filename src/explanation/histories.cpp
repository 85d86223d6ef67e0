// The decision tree and the likeliest course: histories from the start, and the action after each.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "agents/controller_flow.hpp"
#include "explanation/parts.hpp"

namespace pinch {
namespace {

constexpr std::size_t kMostBranches = 100'000;
constexpr std::size_t kLongestCourse = 100;

struct History {
  Branch branch;
  Index root = 0;
  std::vector<Index> observations;  ///< One for each step so far.
  SparseVector nodes;               ///< Where a controller may be, given all that it has done.
};

class Follower {
 public:
  Follower(const World& world, const Policy& policy, const Player& player, std::uint64_t seed)
      : world_(world),
        model_(world.model()),
        player_(player),
        forgets_(policy.has_vectors() || std::holds_alternative<LookaheadValues>(policy.form)),
        agent_(player.controller ? nullptr : player.make_agent()),
        seed_(seed),
        updater_(model_) {}

  /// Whether the belief and the nodes are all that the player goes by.
  bool forgets() const { return forgets_ || player_.controller; }

  /// These two leave out histories less likely than `least`, and put the likeliest first.
  std::vector<History> starts(double least) {
    std::vector<History> histories;
    for (Index root = 0; root < model_.roots().size(); ++root) {
      if (model_.roots()[root].probability >= least) histories.push_back(start_at(root));
    }
    return decided(std::move(histories), least);
  }
  std::vector<History> after(const History& history, double least) {
    return decided(observed(history), least);
  }

  /// The same for the likeliest alone, which spares an agent the other choices.
  History likeliest_start() {
    const std::vector<Root>& roots = model_.roots();
    const auto root = std::ranges::max_element(roots, {}, &Root::probability) - roots.begin();
    return decided({start_at(static_cast<Index>(root))}, 0).front();
  }
  History likeliest_after(const History& history) {
    std::vector<History> all = observed(history);
    const auto chance = [](const History& each) { return each.branch.chance; };
    return decided({std::move(*std::ranges::max_element(all, {}, chance))}, 0).front();
  }

  bool goes_on(const Branch& branch) const {
    return branch.action != kNone && branch.step + 1 != horizon_of(model_, player_);
  }

 private:
  History start_at(Index root) const {
    const auto& [probability, belief] = model_.roots()[root];
    History start;
    start.branch.chance = start.branch.probability = probability;
    start.branch.belief = belief;
    start.root = root;
    if (player_.controller) start.nodes = {{start_node(*player_.controller, belief), 1}};
    return start;
  }

  /// A history for each observation, before its action is chosen.
  std::vector<History> observed(const History& history) {
    const Branch& branch = history.branch;
    std::vector<History> histories;
    std::map<std::uint64_t, std::vector<std::size_t>> by_belief;
    const std::vector<Move> moves = moves_taken(history);
    for (const auto& [observation, chance, belief] :
         updater_.at(branch.step).successors(branch.belief, branch.action)) {
      SparseVector nodes;
      if (player_.controller && !world_.over(belief)) nodes = next_nodes(moves, observation);
      std::vector<std::size_t>& alike = by_belief[fingerprint(belief)];
      auto same =
          std::ranges::find(alike, nodes, [&](std::size_t at) { return histories[at].nodes; });
      if (same == alike.end() || !forgets()) {
        same = alike.insert(alike.end(), histories.size());
        History& next = histories.emplace_back();
        next.branch.step = branch.step + 1;
        next.branch.chance = 0;
        next.branch.belief.assign(belief.begin(), belief.end());
        next.root = history.root;
        next.observations = history.observations;
        next.observations.push_back(observation);
        next.nodes = std::move(nodes);
      }
      Branch& grown = histories[*same].branch;
      grown.observations.push_back(observation);
      grown.chance += chance;
      grown.probability = grown.chance * branch.probability;
    }
    return histories;
  }

  /// The moves by which a controller may have taken the history's action, each with its chance.
  std::vector<Move> moves_taken(const History& history) const {
    std::vector<Move> taken;
    for (const auto& [node, chance] : history.nodes) {
      for (Move& move : moves_at(*player_.controller, history.branch.step, node)) {
        if (move.action != history.branch.action) continue;
        move.probability = chance;
        taken.push_back(std::move(move));
      }
    }
    return taken;
  }

  SparseVector next_nodes(const std::vector<Move>& moves, Index observation) const {
    std::map<Index, double> chances;
    for (const Move& move : moves) {
      for (const auto& [node, share] : successors_of(model_, move, observation)) {
        chances[node] += move.probability * share;
      }
    }
    SparseVector nodes;
    for (const auto& [node, chance] : chances) nodes.push_back({node, chance});
    return nodes;
  }

  /// Gives each history its action. A stochastic controller makes one for each that it may take.
  std::vector<History> decided(std::vector<History> histories, double least) {
    std::vector<History> kept;
    for (History& history : histories) {
      if (history.branch.probability < least) continue;
      if (history.branch.step > 0 && world_.over(history.branch.belief)) {
        kept.push_back(std::move(history));
      } else if (player_.controller) {
        split_by_action(history, kept);
      } else {
        history.branch.action = agents_action(history);
        kept.push_back(std::move(history));
      }
    }
    std::erase_if(kept, [&](const History& each) { return each.branch.probability < least; });
    std::ranges::stable_sort(kept, std::greater(),
                             [](const History& each) { return each.branch.probability; });
    return kept;
  }

  void split_by_action(const History& history, std::vector<History>& out) const {
    std::map<Index, SparseVector> takers;
    for (const auto& [node, chance] : history.nodes) {
      for (const Move& move : moves_at(*player_.controller, history.branch.step, node)) {
        if (move.probability > 0) takers[move.action].push_back({node, chance * move.probability});
      }
    }
    for (auto& [action, nodes] : takers) {
      const double share = normalize(nodes);
      History& acted = out.emplace_back(history);
      acted.branch.action = action;
      acted.branch.chance *= share;
      acted.branch.probability *= share;
      acted.nodes = std::move(nodes);
    }
  }

  /// An agent cannot be copied, so it lives the history again, unless it is on its way there.
  Index agents_action(const History& history) {
    const std::vector<Index>& wanted = history.observations;
    if (history.root != root_ || std::ranges::mismatch(lived_, wanted).in1 != lived_.end()) {
      root_ = history.root;
      lived_.clear();
      agent_->begin(model_.roots()[root_].belief, Random(seed_));
      action_ = agent_->act();
    }
    while (lived_.size() < wanted.size()) {
      lived_.push_back(wanted[lived_.size()]);
      agent_->observe(action_, lived_.back());
      action_ = agent_->act();
    }
    return action_;
  }

  const World& world_;
  const Model& model_;
  const Player& player_;
  bool forgets_;
  std::unique_ptr<Agent> agent_;
  std::uint64_t seed_;
  StepUpdater updater_;
  Index root_ = kNone;
  std::vector<Index> lived_;
  Index action_ = kNone;
};

std::vector<Branch> decision_tree(Follower& follower, const ExplainOptions& options) {
  std::vector<Branch> tree;
  std::vector<History> stack = follower.starts(options.least_probability);
  std::ranges::reverse(stack);
  while (!stack.empty()) {
    History history = std::move(stack.back());
    stack.pop_back();
    if (history.branch.step + 1 < options.depth && follower.goes_on(history.branch)) {
      std::vector<History> next = follower.after(history, options.least_probability);
      double omitted = 1;
      for (const History& each : next) omitted -= each.branch.chance;
      history.branch.omitted = omitted > 1e-12 ? omitted : 0;
      std::move(next.rbegin(), next.rend(), std::back_inserter(stack));
    }
    tree.push_back(std::move(history.branch));
    if (tree.size() + stack.size() > kMostBranches) {
      throw InputError(fmt::format(
          "the tree would have over {} branches; lower `depth`, or raise `least-probability`",
          kMostBranches));
    }
  }
  return tree;
}

void follow_course(Follower& follower, Explanation& explanation) {
  std::vector<History> course{follower.likeliest_start()};
  while (course.size() < kLongestCourse && follower.goes_on(course.back().branch)) {
    History next = follower.likeliest_after(course.back());
    const auto same = std::ranges::find_if(course, [&](const History& earlier) {
      return earlier.nodes == next.nodes && earlier.branch.action == next.branch.action &&
             fingerprint(earlier.branch.belief) == fingerprint(next.branch.belief);
    });
    if (same != course.end() && follower.forgets() && !explanation.horizon) {
      explanation.course_repeats_from = same->branch.step;
      break;
    }
    course.push_back(std::move(next));
  }
  for (History& history : course) explanation.course.push_back(std::move(history.branch));
}

}  // namespace

void follow_histories(const World& world, const Policy& policy, const Player& player,
                      const ExplainOptions& options, Explanation& explanation) {
  Follower follower(world, policy, player, options.seed);
  if (options.depth > 0) explanation.tree = decision_tree(follower, options);
  follow_course(follower, explanation);
}

}  // namespace pinch
