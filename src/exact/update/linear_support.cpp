#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "exact/update/algorithms.hpp"
#include "exact/update/choices.hpp"
#include "exact/update/envelope.hpp"

namespace pinch {
namespace {

class LinearSupport {
 public:
  LinearSupport(std::span<const Projections> actions, double epsilon, EffortBudget& effort)
      : chooser_(actions, effort),
        epsilon_(epsilon),
        effort_(&effort),
        support_(chooser_.states().size()) {
    for (const Projections& action : actions) found_.emplace_back(action.sets.size());
  }

  std::vector<CrossSums> run() {
    find_support(SparseVector{{0, 1}});
    Envelope envelope(support_, *effort_);
    for (Index corner = 0; corner < envelope.capacity(); ++corner) measure(envelope, corner);
    while (!worst_.empty()) {
      const auto [error, vertex] = worst_.top();
      worst_.pop();
      effort_->spend(100 * EffortBudget::kScalar);
      const bool outdated = !envelope.holds(vertex) || errors_[vertex] != error;
      if (outdated || !find_support(to_sparse(envelope.position(vertex)))) continue;
      for (const Index made : envelope.add(support_, vertex)) measure(envelope, made);
    }

    double loss = 0;
    for (Index vertex = 0; vertex < envelope.capacity(); ++vertex) {
      if (envelope.holds(vertex)) loss = std::max(loss, errors_[vertex]);
    }
    std::vector<CrossSums> sums;
    sums.reserve(found_.size());
    for (const ChoiceSet& found : found_) sums.push_back(found.sums(chooser_.states(), loss));
    return sums;
  }

 private:
  /// The true value at a belief, and the action that has it.
  std::pair<double, Index> best_action(SparseView belief) {
    effort_->spend(chooser_.scan_work());
    std::pair<double, Index> best{-kInfinity, 0};
    for (Index action = 0; action < found_.size(); ++action) {
      const double value = chooser_.value(action, belief);
      if (value > best.first) best = {value, action};
    }
    return best;
  }

  /// Leaves the best vector at the belief in `support_`, and says whether it is new.
  bool find_support(SparseView belief) {
    const Index action = best_action(belief).second;
    std::vector<Index> choices(chooser_.sets(action).size());
    chooser_.choose(action, belief, choices);
    chooser_.add_up(action, choices, support_);
    return found_[action].add(choices, belief);
  }

  void measure(const Envelope& envelope, Index vertex) {
    const double value = best_action(to_sparse(envelope.position(vertex))).first;
    errors_.resize(envelope.capacity());
    errors_[vertex] = value - Envelope::kTouching * std::abs(value) - envelope.height(vertex);
    if (errors_[vertex] > epsilon_) worst_.emplace(errors_[vertex], vertex);
  }

  SumChooser chooser_;
  double epsilon_;
  EffortBudget* effort_;
  std::vector<ChoiceSet> found_;
  std::vector<double> support_;
  std::vector<double> errors_;  ///< By vertex.
  std::priority_queue<std::pair<double, Index>> worst_;
};

}  // namespace

std::vector<CrossSums> linear_support(std::span<const Projections> actions, double epsilon,
                                      EffortBudget& effort) {
  return LinearSupport(actions, epsilon, effort).run();
}

}  // namespace pinch
