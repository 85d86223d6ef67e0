#include "solvers/pinch/proof_schedule.hpp"

#include <algorithm>

namespace pinch::pinching {
namespace {

double size_of(const SearchState& state) {
  return static_cast<double>(1 + state.graph.stored_beliefs() + state.round);
}

}  // namespace

void ProofSchedule::restart() {
  proven_size_ = 0;
  proven_gap_ = kInfinity;
}

bool ProofSchedule::due(Search& search, std::int64_t round) const {
  const SearchState& state = search.state();
  const double checkpoint_pause =
      std::max(run_.request().checkpoint_seconds - proving_seconds_, proving_seconds_);
  return size_of(state) >= tuning::kGrowthPerProof * proven_size_ ||
         (run_.close_enough(state.bounds) && state.gap < proven_gap_ / 2) || search.stalled() ||
         state.gap <= 0 || run_.cut_short() || run_.request().limits.iterations == round ||
         run_.seconds() > proved_at_ + checkpoint_pause;
}

void ProofSchedule::prove(Search& search,
                          const std::function<void(const std::function<bool()>&)>& work) {
  const double started = run_.seconds();
  const double grace =
      std::max(tuning::kLeastProofSeconds, 2 * tuning::kGrowthPerProof * proving_seconds_);
  const double limit = run_.request().limits.seconds.value_or(kInfinity);
  const double deadline = std::min(started + grace, std::max(limit, tuning::kLeastProofSeconds));
  work([&] { return run_.cut_short() && run_.seconds() > deadline; });
  proved_at_ = run_.seconds();
  proving_seconds_ = proved_at_ - started;
  proven_size_ = size_of(search.state());
  proven_gap_ = search.state().gap;
}

void ProofSchedule::reserve_last_proof(Search& search) const {
  // A table of values is copied, and the next proof is of a larger graph.
  const double growth = size_of(search.state()) / proven_size_;
  search.reserve_ending(tuning::kProofReserve * growth * proving_seconds_,
                        kFixedPointBytesPerValue);
}

}  // namespace pinch::pinching
