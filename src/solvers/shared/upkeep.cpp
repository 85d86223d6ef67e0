#include "solvers/shared/upkeep.hpp"

#include <algorithm>

namespace pinch {
namespace {

constexpr std::size_t kBackupsPerCompactedVector = 6;
/// Even steps that gain nothing are worth trying now and then, for the memory that they free.
constexpr std::size_t kMostReluctance = 8;

}  // namespace

Upkeep::Upkeep(const Model& model, const Blocks& blocks, LowerBound& bound, Run& run,
               LowerBound::AtDip at_dip)
    : bound_(&bound), run_(&run), at_dip_(at_dip), workspace_(model, blocks) {}

bool Upkeep::compact(double tolerance, double least_value, LowerBound::Keep keep) {
  constexpr int kMostSweeps = 60;
  if (run_->request().horizon || run_->cut_short() ||
      !run_->fits(kFixedPointBytesPerValue * bound_->competing().values)) {
    return false;
  }
  int sweeps = 0;
  const auto stop = [&] { return ++sweeps >= kMostSweeps || run_->cut_short(); };
  const bool done = bound_->compact({tolerance, stop}, least_value, keep, at_dip_);
  if (done) next_size_check_ = 0;
  start_value();
  return done;
}

void Upkeep::compact_if_due(std::size_t backups, double unsettled) {
  count(backups);
  const std::size_t due = kBackupsPerCompactedVector * reluctance_ * bound_->competing().vectors;
  if (due == 0 || backups_ - backups_at_compaction_ <= due) return;
  backups_at_compaction_ = backups_;
  const double before = start_value();
  compact(0.01 * unsettled, before, LowerBound::Keep::kCompeting);
  const bool paid = start_value() > before + 0.02 * unsettled;
  reluctance_ = paid ? 1 : std::min(2 * reluctance_, kMostReluctance);
}

void Upkeep::tidy(double least_value) {
  // Evaluating makes equal what were generations of one node, and relinking then merges them.
  constexpr int kMostPasses = 3;
  constexpr std::size_t kTrivialValues = 2000;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    start_value();
    const LowerBound::Size competing = bound_->competing();
    const std::size_t size = bound_->reachable().vectors;
    const bool cheap = kBackupsPerCompactedVector * competing.vectors <= backups_ ||
                       competing.values <= kTrivialValues;
    if (!cheap || !compact(1e-3 * run_->target_gap(), least_value, LowerBound::Keep::kReachable))
      return;
    if (pass > 0 && bound_->reachable().vectors >= size) return;
  }
}

void Upkeep::size_up_policy() {
  const std::size_t added = bound_->added();
  if (added < next_size_check_) return;
  start_value();
  // It may grow by a quarter before the next count.
  const LowerBound::Size size = bound_->reachable();
  policy_size_ = {size.vectors + size.vectors / 4, size.values + size.values / 4};
  next_size_check_ = added + bound_->stored().vectors / 4 + 100;
}

void Upkeep::reserve_ending(std::size_t bytes, double seconds) {
  constexpr double kFreeingShare = 0.02;  // Of the time that it took to build.
  size_up_policy();
  run_->reserve(policy_size_.vectors, policy_size_.values,
                seconds + kFreeingShare * run_->seconds(), bytes + bound_->added() * sizeof(Node));
}

}  // namespace pinch
