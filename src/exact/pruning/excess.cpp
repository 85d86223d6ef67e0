#include "exact/pruning/excess.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "exact/pruning/witness_lp.hpp"

namespace pinch {
namespace {

/// Lowers each candidate by the largest lead so far, and asks whether it still wins anywhere.
class LeadSearch {
 public:
  LeadSearch(const DoubleTiles& rivals, double resolution, double share, EffortBudget& effort)
      : rivals_(&rivals),
        resolution_(std::max(resolution, 1e-300)),
        share_(share),
        effort_(&effort),
        lowered_(rivals.length()) {}

  void extend(std::span<const double> candidate, Excess& excess) {
    while (true) {
      const double epsilon = std::max(resolution_, share_ * reached_);
      std::ranges::transform(candidate, lowered_.begin(),
                             [&](double value) { return value - reached_; });
      lp_.start(lowered_, epsilon);
      const WitnessLp::Verdict verdict = lp_.search(*rivals_);
      effort_->spend(lp_.take_work());
      if (verdict == WitnessLp::Verdict::kDominated) break;
      const SparseView belief = lp_.witness();
      const double lead = dot(belief, candidate) - rivals_->highest(belief).score;
      if (lead > excess.seen) excess = {excess.bound, {belief.begin(), belief.end()}, lead};
      // Without a verdict, a coarser question may still have an answer.
      const bool sure = verdict == WitnessLp::Verdict::kWitness;
      reached_ = std::max(lead, sure ? reached_ + epsilon / 2 : 2 * reached_ + epsilon);
    }
    excess.bound = std::max(excess.bound, reached_ + lp_.loss());
  }

 private:
  const DoubleTiles* rivals_;
  double resolution_;
  double share_;
  EffortBudget* effort_;
  WitnessLp lp_;
  std::vector<double> lowered_;
  double reached_ = 0;
};

}  // namespace

Excess largest_excess(const Vectors& above, const Vectors& below, double resolution,
                      EffortBudget& effort, double share) {
  constexpr Index kVectorsPerJob = 128;
  const DoubleTiles rivals = tiles_of(below);
  std::vector<Excess> parts(
      std::max<Index>(1, (above.size() + kVectorsPerJob - 1) / kVectorsPerJob));
  parallel_for(parts.size(), 1, [&](std::size_t job) {
    LeadSearch search(rivals, resolution, share, effort);
    for (std::size_t index = job; index < above.size(); index += parts.size()) {
      search.extend(above[index], parts[job]);
    }
  });
  Excess largest = std::ranges::max(parts, {}, &Excess::seen);
  largest.bound = std::ranges::max_element(parts, {}, &Excess::bound)->bound;
  return largest;
}

}  // namespace pinch
