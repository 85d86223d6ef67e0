// Looks for a witness: a belief, within a region, at which a candidate vector beats all its rivals.
//
// This is a matrix game between beliefs and mixtures of constraints. Constraints become columns of
// a packing LP only when a scan finds them violated (Walraven and Spaan 2017), and the duals are
// the belief. Only the sign of the game's value matters, so each column is scaled to unit length.
// The LP merely proposes: a witness must pass the scans, and a mixture that dominates the candidate
// is added up again from the vectors themselves.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "exact/pruning/belief_region.hpp"
#include "kernels/packing_lp.hpp"

namespace pinch {

class WitnessLp {
 public:
  enum class Verdict {
    kWitness,    ///< The candidate wins by half of epsilon or more at `witness()`.
    kDominated,  ///< It nowhere wins by more than `loss()`, which is at most epsilon.
    kUnsure,     ///< Rounding hid the answer; `witness()` is the best guess.
  };

  void start(std::span<const double> candidate, double epsilon);

  /// Needs a rival. After a witness, it may be called again with further rivals, and carries on.
  Verdict search(const DoubleTiles& rivals, const BeliefRegion& region = BeliefRegion());

  /// In no particular order.
  SparseView witness() const { return belief_; }
  double loss() const { return loss_; }

  /// After `kDominated`: whether walls helped, and if so the vectors that the same mixture shows to
  /// be nowhere above the rivals in the region.
  bool dominating_ray(DoubleTiles::Ray& ray);

  /// The work done since the last call, as `EffortBudget` counts it.
  std::uint64_t take_work() { return std::exchange(work_, 0); }

 private:
  struct Column {
    Index index;
    bool wall;
    double scale;
  };

  void restart();
  bool shrink_rows(double difference);
  bool add_column(const DoubleTiles& source, Index index, bool wall);
  Verdict generate_columns(const DoubleTiles& rivals, const DoubleTiles& walls);
  bool certify();

  PackingLp lp_;
  double epsilon_ = 0;
  double loss_ = 0;
  std::uint64_t work_ = 0;
  bool walls_helped_ = false;
  std::vector<double> candidate_;
  std::vector<Column> columns_;
  std::vector<double> sources_;  ///< The rival or wall behind each column.
  std::vector<double> entries_;
  std::vector<double> row_scales_;
  std::vector<double> ones_;
  std::vector<double> mixed_rivals_;
  std::vector<double> mixed_walls_;
  SparseVector belief_;
  SparseVector amounts_;
};

}  // namespace pinch
