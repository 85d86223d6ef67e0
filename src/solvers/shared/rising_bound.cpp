#include "solvers/shared/rising_bound.hpp"

#include <algorithm>
#include <utility>

namespace pinch {

RisingBound::RisingBound(const Model& model, const Blocks& blocks, Policy blind,
                         const ActionValues& upper, Run& run)
    : run_(&run),
      bound_(model, blocks, std::move(blind), upper),
      workspaces_([&model, &blocks] { return LowerBound::Workspace(model, blocks); }),
      upkeep_(model, blocks, bound_, run, LowerBound::AtDip::kGoOn) {}

void RisingBound::retire_others(const std::function<void()>& choose) {
  ++clock_;
  keep({});  // Sets the bound's clock, even if nothing is chosen.
  choose();
  start_value();
  bound_.retire(clock_);
}

Result RisingBound::finish(std::optional<double> upper) && {
  const double target = run_->target_gap();
  const double value = start_value();
  const bool met = run_->close_enough({value, upper});
  const double least = met ? std::min(value, *upper - target) : value - target / 100;
  upkeep_.tidy(least);
  const Bounds bounds{start_value(), upper};
  return run_->finish(std::move(bound_).release(), bounds);
}

}  // namespace pinch
