#include "exact/pruning/prune.hpp"

#include <algorithm>
#include <optional>

#include "base/parallel.hpp"

namespace pinch {
namespace {

constexpr Index kCandidatesPerJob = 32;
constexpr Index kWinnersPerJob = 32;
constexpr Index kMostJobs = 16;

Pruned winners_from(const LarkFilter& filter, Index first) {
  Pruned pruned{.loss = filter.loss()};
  const Index count = filter.winners() - first;
  pruned.kept.reserve(count);
  pruned.witnesses.reserve(count, 4 * count);
  for (Index rank = first; rank < filter.winners(); ++rank) {
    pruned.kept.push_back(filter.winner(rank));
    pruned.witnesses.add_row(filter.witness(rank));
  }
  return pruned;
}

/// Keeps the best candidates at the corners and at the hints.
void seed(LarkFilter& filter, Index candidates, const VaryingStates& states,
          const SparseMatrix& hints, EffortBudget& effort) {
  for (Index state = 0; state < states.size(); ++state) filter.try_corner(state);
  std::vector<DoubleTiles::Leader> leaders(hints.rows(), {kNone, 0, 0});
  const std::size_t per_job = 1 + 400'000 / (std::size_t{candidates} * states.size());
  parallel_for((hints.rows() + per_job - 1) / per_job, 1, [&](std::size_t job) {
    SparseVector belief;
    std::uint64_t work = 0;
    for (std::size_t hint = job * per_job; hint < std::min(hints.rows(), (job + 1) * per_job);
         ++hint) {
      states.restrict(hints.row(hint), belief);
      if (!belief.empty()) leaders[hint] = filter.leader(belief);
      work += 500 + (leaders[hint].lead > 0 ? belief.size() : states.size()) * candidates;
    }
    effort.spend(work);
  });
  SparseVector belief;
  for (std::size_t hint = 0; hint < hints.rows(); ++hint) {
    if (leaders[hint].index == kNone || filter.keeps(leaders[hint].index)) continue;
    states.restrict(hints.row(hint), belief);
    filter.offer(leaders[hint], belief);
  }
}

/// Shares out candidates among threads. The jobs start from the same winners, and each adds its
/// own, which must all be kept even if they nearly repeat one another. Returns the loss.
double decide_batch(LarkFilter& filter, Index begin, Index end, PerThread<LarkFilter>& helpers) {
  const Index known = filter.winners();
  std::vector<Pruned> found((end - begin + kCandidatesPerJob - 1) / kCandidatesPerJob);
  parallel_for(found.size(), 1, [&](std::size_t job) {
    LarkFilter& helper = helpers.local();
    while (helper.winners() < known) helper.keep(filter.winner(helper.winners()), {});
    const Index first = begin + static_cast<Index>(job) * kCandidatesPerJob;
    helper.decide(first, std::min(end, first + kCandidatesPerJob));
    helper.settle();
    found[job] = winners_from(helper, known);
    helper.rewind(known);
  });
  double loss = 0;
  for (const Pruned& part : found) {
    loss = std::max(loss, part.loss);
    for (std::size_t rank = 0; rank < part.kept.size(); ++rank) {
      if (!filter.keeps(part.kept[rank])) filter.keep(part.kept[rank], part.witnesses.row(rank));
    }
  }
  return loss;
}

}  // namespace

Pruned prune(const Vectors& vectors, const SparseMatrix& hints, double epsilon,
             EffortBudget& effort) {
  const VaryingStates states(std::span(&vectors, 1), effort);
  const DoubleTiles candidates = states.restrict(vectors, effort);
  LarkFilter filter(candidates, epsilon, effort);
  seed(filter, candidates.size(), states, hints, effort);

  std::optional<PerThread<LarkFilter>> helpers;  // Most lists are too short to need them.
  double shared_loss = 0;
  for (Index begin = 0, end = 0; begin < candidates.size(); begin = end) {
    // Batches stay small beside the winners, so that their jobs seldom find the same new ones.
    const Index jobs = std::clamp<Index>(filter.winners() / kWinnersPerJob, 1, kMostJobs);
    end = std::min(candidates.size(), begin + jobs * kCandidatesPerJob);
    if (end - begin < 4 * kCandidatesPerJob) {
      filter.decide(begin, end);
      continue;
    }
    if (!helpers) helpers.emplace([&] { return LarkFilter(candidates, epsilon, effort); });
    shared_loss = std::max(shared_loss, decide_batch(filter, begin, end, *helpers));
  }
  filter.settle();

  Pruned pruned = winners_from(filter, 0);
  pruned.loss = std::max(pruned.loss, shared_loss);
  pruned.witnesses = states.expand(pruned.witnesses);
  return pruned;
}

}  // namespace pinch
