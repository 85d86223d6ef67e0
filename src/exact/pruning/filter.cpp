#include "exact/pruning/filter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinch {
namespace {

constexpr Index kLanes = DoubleTiles::kLanes;
/// Less work than this is not worth the traffic between cores.
constexpr std::uint64_t kWorkToReport = 1 << 18;

}  // namespace

LarkFilter::LarkFilter(const DoubleTiles& candidates, double epsilon, EffortBudget& effort)
    : candidates_(&candidates),
      epsilon_(epsilon),
      effort_(&effort),
      region_(candidates.length()),
      winners_(candidates.length()),
      is_kept_(candidates.size()),
      open_(candidates.tile_count()),
      values_(candidates.length()) {}

void LarkFilter::offer(const DoubleTiles::Leader& leader, SparseView belief) {
  if (keeps(leader.index)) return;
  const double margin = epsilon_ / 2 + kRelativeRounding * std::abs(leader.score);
  if (leader.lead <= margin && winners() > 0) {
    work_ += belief.size() * winners();
    if (work_ > kWorkToReport) settle();
    if (leader.score <= winners_.highest(belief).score + margin) return;
  }
  keep(leader.index, belief);
}

void LarkFilter::try_corner(Index state) {
  const Entry certain{state, 1};
  const SparseView corner(&certain, 1);
  work_ += 500 + candidates_->size();
  // Corners are rife with ties, which take a pass over all states to break.
  if (winners() == 0 ||
      candidates_->highest(corner).score > winners_.highest(corner).score + epsilon_ / 2) {
    work_ += std::uint64_t{candidates_->size()} * candidates_->length();
    offer(leader(corner), corner);
  }
  if (work_ > kWorkToReport) settle();
}

void LarkFilter::keep(Index candidate, SparseView belief) {
  winners_.add(*candidates_, candidate);
  kept_.push_back(candidate);
  is_kept_[candidate] = 1;
  witnesses_.insert(witnesses_.end(), belief.begin(), belief.end());
  ends_.push_back(witnesses_.size());
}

void LarkFilter::decide(Index begin, Index end) {
  const auto tiles = open_.begin();
  std::fill(tiles + begin / kLanes, tiles + (end + kLanes - 1) / kLanes, 0xff);
  for (Index candidate = begin; candidate < end; ++candidate) {
    std::uint8_t& open = open_[candidate / kLanes];
    if ((open >> candidate % kLanes & 1) != 0 && !keeps(candidate)) decide(candidate);
    open &= ~(1U << candidate % kLanes);
  }
}

void LarkFilter::decide(Index candidate) {
  using Verdict = WitnessLp::Verdict;
  candidates_->get(candidate, values_);
  lp_.start(values_, epsilon_);
  while (!keeps(candidate)) {
    const Verdict verdict = lp_.search(winners_, region_);
    work_ += lp_.take_work();
    if (verdict == Verdict::kDominated) {
      loss_ = std::max(loss_, lp_.loss());
      // In a small region, what rules out one candidate tends to rule out many.
      if (lp_.dominating_ray(ray_)) {
        candidates_->clear_below(ray_, open_);
        work_ += std::uint64_t{candidates_->size() - candidate} * candidates_->length();
      }
      break;
    }
    work_ += lp_.witness().size() * candidates_->size();
    const Index best = verdict == Verdict::kWitness ? leader(lp_.witness()).index : candidate;
    keep(keeps(best) ? candidate : best, lp_.witness());
  }
  if (work_ > kWorkToReport) settle();
}

void LarkFilter::rewind(Index count) {
  for (Index rank = count; rank < winners(); ++rank) is_kept_[kept_[rank]] = 0;
  winners_.truncate(count);
  kept_.resize(count);
  witnesses_.resize(ends_[count]);
  ends_.resize(count + 1);
  loss_ = 0;
}

void LarkFilter::settle() { effort_->spend(std::exchange(work_, 0)); }

}  // namespace pinch
