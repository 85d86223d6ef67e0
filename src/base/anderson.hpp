// Anderson acceleration (Walker and Ni 2011): mixes the last few iterates of a fixed-point
// iteration so that their changes cancel as far as they can.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace pinch {

class Anderson {
 public:
  void forget() { steps_ = 0; }

  /// Moves the values, which an iteration has just changed by `change`, at most `size` each.
  void extrapolate(std::span<double> values, std::span<const double> change, double size);

 private:
  static constexpr int kDepth = 6;
  using Column = std::array<double, kDepth>;

  /// A run of values that one thread takes. Its size is fixed, so that sums do not depend on
  /// threads.
  struct Piece {
    // Differences only steer, so floats do, in units of the first change.
    std::vector<float> change_steps;  ///< A column for each slot.
    std::vector<float> value_steps;
    std::vector<float> last_change;
    std::vector<double> last_values;
    Column with_newest_step{};  ///< The product of each slot's change step with another vector.
    Column with_change{};
  };

  void remember(Piece& piece, std::span<const double> values, std::span<const double> change) const;
  Column best_mix();
  int used() const { return steps_ < kDepth ? steps_ : kDepth; }
  int newest() const { return (steps_ - 1) % kDepth; }

  std::vector<Piece> pieces_;
  std::array<Column, kDepth> gram_{};
  double unit_ = 1;
  int steps_ = 0;
};

}  // namespace pinch
