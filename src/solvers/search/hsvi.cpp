#include "solvers/search/hsvi.hpp"

#include <cmath>
#include <memory>

#include "solvers/search/trials.hpp"

namespace pinch {
namespace {

class Hsvi final : public search::TrialSearch {
 public:
  Hsvi(const Model& model, Run& run, double share) : TrialSearch(model, run), share_(share) {}

 private:
  double aim(double gap, int idle) override { return std::ldexp(share_ * gap, -idle); }

  Step step(Index id, Index /*depth*/, double allowed) override {
    if (tree_.node(id).gap() <= allowed) return {};
    const Index action = tree_.optimistic_action(id);
    const search::TreeAction& choice = tree_.node(id).choices[action];
    const double allowed_next = allowed / model_.discount();
    const Index branch = choice.most_uncertain(allowed_next);
    return choice.gap_at(branch) > allowed_next ? Step{action, branch} : Step{};
  }

  double share_;
};

}  // namespace

Method hsvi_method() {
  const auto share = std::make_shared<double>(0.95);
  return {"hsvi",
          "Both bounds, by HSVI2's trials along the optimistic action and the widest gap.",
          {.lower_bound = true, .upper_bound = true, .closes_gap = true},
          [share](const Model& model, Run& run) { return Hsvi(model, run, *share).solve(); },
          {search::trial_gap_option(*share)}};
}

}  // namespace pinch
