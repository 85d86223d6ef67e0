#include "value/fixed_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace pinch {
namespace {

using Values = Eigen::Map<Eigen::VectorXd>;

/// Mixes the last few iterates so that their changes cancel as far as they can.
class Anderson {
 public:
  void forget() { steps_ = 0; }

  void extrapolate(Values& values, const Eigen::VectorXd& change, double size) {
    if (steps_ == 0) {
      change_steps_.resize(values.size(), kDepth);
      value_steps_.resize(values.size(), kDepth);
      unit_ = size;
    }
    const Eigen::VectorXf scaled = (change / unit_).cast<float>();
    const int used = std::min(steps_, kDepth);
    if (steps_ > 0) {
      const int slot = (steps_ - 1) % kDepth;
      change_steps_.col(slot) = scaled - last_change_;
      value_steps_.col(slot) = ((values - last_values_) / unit_).cast<float>();
      for (int other = 0; other < used; ++other) {
        gram_(slot, other) = gram_(other, slot) = dot(change_steps_.col(slot), other);
      }
    }
    last_change_ = scaled;
    last_values_ = values;
    if (steps_++ == 0) return;

    Square system = Square::Identity();
    Column overlap = Column::Zero();
    system.topLeftCorner(used, used) = gram_.topLeftCorner(used, used);
    system.diagonal() *= 1 + 1e-10;
    for (int slot = 0; slot < used; ++slot) overlap(slot) = dot(scaled, slot);
    const Column mix = system.ldlt().solve(overlap) * unit_;
    if (!mix.allFinite()) return;
    for (int slot = 0; slot < used; ++slot) {
      values -= mix(slot) * value_steps_.col(slot).cast<double>();
    }
  }

 private:
  static constexpr int kDepth = 6;
  using Square = Eigen::Matrix<double, kDepth, kDepth>;
  using Column = Eigen::Matrix<double, kDepth, 1>;

  double dot(const Eigen::Ref<const Eigen::VectorXf>& vector, int slot) const {
    return vector.cast<double>().dot(change_steps_.col(slot).cast<double>());
  }

  // Differences only steer, so floats do, in units of the first change.
  Eigen::MatrixXf change_steps_;
  Eigen::MatrixXf value_steps_;
  Eigen::VectorXf last_change_;
  Eigen::VectorXd last_values_;
  Square gram_ = Square::Zero();
  double unit_ = 1;
  int steps_ = 0;
};

struct Change {
  double rise = 0;
  double fall = 0;

  double size() const { return std::max(rise, fall); }
};

/// Turns the old values into the change. What is mere rounding counts as none, or a huge penalty
/// would drown the values that matter.
Change measure(const Values& values, Eigen::VectorXd& old_then_change) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  Change change;
  for (Eigen::Index index = 0; index < values.size(); ++index) {
    double step = values[index] - old_then_change[index];
    step = std::abs(step) > kRounding * std::abs(values[index]) ? step : 0;
    old_then_change[index] = step;
    change.rise = std::max(change.rise, step);
    change.fall = std::max(change.fall, -step);
  }
  return change;
}

}  // namespace

double solve_fixed_point(std::span<double> values, double discount, Side side,
                         const std::function<void()>& sweep, const Precision& precision) {
  constexpr int kPatience = 20;
  const double leverage = discount / (1 - discount);
  Values current(values.data(), static_cast<Eigen::Index>(values.size()));
  Eigen::VectorXd steps;
  Eigen::VectorXd best;
  Change least{.rise = std::numeric_limits<double>::infinity()};
  Anderson anderson;
  // Many systems settle in a few plain sweeps. Each failed acceleration earns twice as many more.
  long plain_stretch = 8;
  long plain_left = plain_stretch;

  for (int fruitless = 0;;) {
    steps = current;
    sweep();
    const Change change = measure(current, steps);
    if (change.size() < least.size() || best.size() == 0) {
      least = change;
      best = current;
      fruitless = 0;
    } else {
      ++fruitless;
    }
    if (least.size() * leverage <= precision.tolerance) break;
    if (precision.stop && precision.stop()) break;

    if (plain_left > 0) {
      if (fruitless > kPatience / 4) break;  // A contraction fails to gain only through rounding.
      --plain_left;
    } else if (fruitless > kPatience) {
      current = best;
      anderson.forget();
      plain_left = plain_stretch *= 2;
      fruitless = 0;
    } else {
      anderson.extrapolate(current, steps, change.size());
    }
  }
  const double shift = side == Side::kAbove ? least.rise : side == Side::kBelow ? -least.fall : 0;
  current = best.array() + leverage * shift;
  return leverage * (least.rise + least.fall);
}

}  // namespace pinch
