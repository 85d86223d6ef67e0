#include "solvers/search/sawtooth_search.hpp"

#include <algorithm>
#include <memory>

#include "solvers/search/trials.hpp"

namespace pinch {
namespace {

constexpr Index kFirstDepth = 10;
constexpr Index kMostDepth = 1'000'000;

class SawtoothSearch final : public search::TrialSearch {
 public:
  SawtoothSearch(const Model& model, Run& run, Index depth)
      : TrialSearch(model, run), deepens_(depth == 0), depth_(deepens_ ? kFirstDepth : depth) {}

 private:
  double aim(double gap, int idle) override {
    if (deepens_ && idle > 0) depth_ = std::min(2 * depth_, kMostDepth);
    // Just inside the target, which is otherwise only approached; and never zero.
    return std::max(0.9 * run_.target_gap(), 1e-6 * gap);
  }

  Step step(Index id, Index depth, double allowed) override {
    if (depth >= depth_ || tree_.node(id).gap() <= allowed) return {};
    Step step{tree_.optimistic_action(id)};
    const search::TreeAction& choice = tree_.node(id).choices[step.action];
    for (Index branch = 1; branch < choice.branches.size(); ++branch) {
      if (choice.gap_at(branch) > choice.gap_at(step.branch)) step.branch = branch;
    }
    return step;
  }

  bool deepens_;
  Index depth_;
};

}  // namespace

Method sawtooth_search_method() {
  const auto depth = std::make_shared<Index>(0);
  return {
      "sawtooth-search",
      "Both bounds, by the textbook's trials along the widest gap, to a limited depth.",
      {.lower_bound = true, .upper_bound = true, .closes_gap = true},
      [depth](const Model& model, Run& run) { return SawtoothSearch(model, run, *depth).solve(); },
      {count_option("depth", "The most steps in a trial; 0 starts at 10 and deepens as needed",
                    *depth, 0, kMostDepth)}};
}

}  // namespace pinch
