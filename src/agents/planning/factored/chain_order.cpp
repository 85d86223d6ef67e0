#include "agents/planning/factored/chain_order.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "pinch/random.hpp"

namespace pinch {
namespace {

constexpr std::size_t kRestarts = 6;
/// A search gains from being able to switch between chains, but each slows it down.
constexpr std::size_t kKeptChains = 3;
/// In backups, for each restart. Past the first, no more is spent on improving the order; past the
/// second, the subproblems that are not yet placed go in at the front.
constexpr std::size_t kImprovingWork = 40'000'000;
constexpr std::size_t kMostWork = 80'000'000;

/// Builds an order as for a travelling salesman: it inserts each subproblem where it adds most, and
/// then keeps taking one out and inserting it again.
class OrderSearch {
 public:
  OrderSearch(std::span<const Subproblem> subproblems, SparseView start,
              std::span<const double> ending, const Precision& precision)
      : subproblems_(subproblems), start_(start), ending_(ending), precision_(precision) {}

  Chain build(Random random) {
    const std::vector<Index> turns = shuffled(random);
    Chain chain;
    for (const Index subproblem : turns) insert(chain, subproblem);
    improve(chain, turns);
    return chain;
  }

 private:
  std::vector<Index> shuffled(Random& random) const {
    std::vector<Index> turns;
    for (Index each = 0; each < subproblems_.size(); ++each) {
      turns.insert(turns.begin() + random.below(turns.size() + 1), each);
    }
    return turns;
  }

  void improve(Chain& chain, const std::vector<Index>& turns) {
    for (std::size_t turn = 0, failures = 0; failures < turns.size() && !spent(kImprovingWork);
         ++turn) {
      Chain trial = chain;
      const Index subproblem = turns[turn % turns.size()];
      const auto at = std::ranges::find(trial.order, subproblem) - trial.order.begin();
      trial.order.erase(trial.order.begin() + at);
      trial.solutions.erase(trial.solutions.begin() + at);
      solve_before(trial, at);
      insert(trial, subproblem);
      failures = trial.value > chain.value + precision_.tolerance ? 0 : failures + 1;
      if (failures == 0) chain = std::move(trial);
    }
  }

  bool spent(std::size_t most) const {
    return work_ > most || (precision_.stop && precision_.stop());
  }

  std::span<const double> values_from(const Chain& chain, std::size_t at) const {
    return at < chain.order.size() ? chain.solutions[at].values : ending_;
  }

  Subproblem::Solution solve(Index subproblem, std::span<const double> on_stopping) {
    Subproblem::Solution solution =
        subproblems_[subproblem].solve(on_stopping, precision_.tolerance);
    work_ += solution.backups;
    return solution;
  }

  void solve_before(Chain& chain, std::size_t end) {
    while (end-- > 0) chain.solutions[end] = solve(chain.order[end], values_from(chain, end + 1));
    chain.value = dot(start_, values_from(chain, 0));
  }

  /// A place is judged with the controllers before it as they are, which takes one solve.
  void insert(Chain& chain, Index subproblem) {
    SparseVector arrivals(start_.begin(), start_.end());
    Entry best{0, -kInfinity};
    for (Index at = 0; !spent(kMostWork) && !arrivals.empty(); ++at) {
      const std::span<const double> without = values_from(chain, at);
      const double gain = dot(arrivals, solve(subproblem, without).values) - dot(arrivals, without);
      if (gain > best.value) best = {at, gain};
      if (at == chain.order.size()) break;
      arrivals = exits(chain, at, std::move(arrivals));
    }
    chain.order.insert(chain.order.begin() + best.index, subproblem);
    chain.solutions.emplace(chain.solutions.begin() + best.index);
    solve_before(chain, best.index + 1);
  }

  /// The discounted chance of each visible value after a subproblem, from that before it.
  SparseVector exits(const Chain& chain, std::size_t at, SparseVector arrivals) const {
    const Subproblem& subproblem = subproblems_[chain.order[at]];
    for (Entry& arrival : arrivals) arrival.index *= subproblem.points();
    const Course course = subproblem.follow(chain.solutions[at], arrivals);
    const std::span<const double> prior = subproblem.point(0);
    arrivals.clear();
    for (std::size_t exit = 0; exit < course.exits.size(); ++exit) {
      arrivals.push_back(
          {course.exits[exit], std::inner_product(prior.begin(), prior.end(),
                                                  &course.weights[exit * prior.size()], 0.0)});
    }
    return arrivals;
  }

  std::span<const Subproblem> subproblems_;
  SparseView start_;
  std::span<const double> ending_;
  const Precision& precision_;
  std::size_t work_ = 0;
};

}  // namespace

std::vector<Chain> good_chains(std::span<const Subproblem> subproblems, SparseView visible_start,
                               std::span<const double> ending, const Precision& precision) {
  if (subproblems.empty()) return {};
  std::vector<Chain> found(kRestarts);
  parallel_for(kRestarts, 1, [&](std::size_t each) {
    found[each] = OrderSearch(subproblems, visible_start, ending, precision).build(Random(each));
  });
  std::ranges::stable_sort(found, std::greater(), &Chain::value);
  std::vector<Chain> kept;
  for (Chain& chain : found) {
    if (kept.size() < kKeptChains && std::ranges::count(kept, chain.order, &Chain::order) == 0) {
      kept.push_back(std::move(chain));
    }
  }
  return kept;
}

}  // namespace pinch
