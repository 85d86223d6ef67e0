#include "solvers/interpolating/tib.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/informed_bounds.hpp"
#include "bounds/one_step.hpp"
#include "solvers/interpolating/point_mdp.hpp"

namespace pinch {
namespace {

bool equal_up_to_rounding(SparseView left, SparseView right) {
  return std::ranges::equal(left, right, [](const Entry& one, const Entry& other) {
    return one.index == other.index && std::abs(one.value - other.value) <= 1e-15 * one.value;
  });
}

class Tib {
 public:
  Tib(const Model& model, Run& run)
      : model_(model), run_(run), backups_([this] { return OneStepBackup(model_, table_); }) {}

  Result solve() {
    const ActionValues informed = fast_informed_bound(model_, std::nullopt, run_.precision());
    if (!collect_beliefs(informed[0])) return fall_back(model_, to_policy(informed, false), run_);
    bool settled = false;
    for (std::int64_t iteration = 0;
         !run_.report({iteration, {.upper = start_value()}, 0, beliefs_.rows()}) && !settled;
         ++iteration) {
      settled = tighten(1 << std::min<std::int64_t>(iteration, 8));
    }
    const Bounds bounds{.upper = start_value()};
    return run_.finish(policy_of_form(model_.states(), std::move(table_)), bounds,
                       StopReason::kConverged);
  }

 private:
  /// Returns false if the run is cut short first.
  bool collect_beliefs(const RowTable& informed) {
    BeliefUpdater updater(model_);
    std::unordered_map<std::uint64_t, Index> known;
    std::vector<double> sums(informed.stride());
    const auto number = [&](SparseView belief) {
      const auto fresh = static_cast<Index>(beliefs_.rows());
      const Index first = known.try_emplace(fingerprint(belief), fresh).first->second;
      if (first != fresh && equal_up_to_rounding(beliefs_.row(first), belief)) return first;
      beliefs_.add_row(belief);
      informed.mix(belief, nullptr, sums.data());
      table_.values.insert(table_.values.end(), sums.begin(), sums.begin() + model_.actions());
      return fresh;
    };
    SparseVector outcomes;
    for (Index action = 0; action < model_.actions(); ++action) {
      for (Entry corner{0, 1}; corner.index < model_.states(); ++corner.index) {
        outcomes.clear();
        for (const Successor& next : updater.successors({&corner, 1}, action)) {
          outcomes.push_back({next.observation, next.probability});
          table_.beliefs.push_back(number(next.belief));
        }
        table_.outcomes.add_row(outcomes);
        run_.reserve(
            1, table_.values.size() + 2 * table_.beliefs.size(), 0,
            kFixedPointBytesPerValue * table_.values.size() + sizeof(Entry) * beliefs_.nonzeros());
        if (run_.cut_short()) return false;
      }
    }
    run_.reserve(1, table_.values.size() + 2 * table_.beliefs.size());
    return true;
  }

  double start_value() {
    double total = 0;
    for (const auto& [probability, belief] : model_.roots()) {
      double best = -kInfinity;
      for (Index action = 0; action < model_.actions(); ++action) {
        best = std::max(best, backups_.local().action_value(belief, action));
      }
      total += probability * best;
    }
    return total;
  }

  void sweep() {
    const std::size_t actions = model_.actions();
    swept_.resize(table_.values.size());
    parallel_for(beliefs_.rows(), 64, [&](std::size_t belief) {
      if (belief % 16 == 0 ? run_.cut_short() : run_.limit_met().has_value()) {
        return;
      }
      for (Index action = 0; action < actions; ++action) {
        swept_[belief * actions + action] =
            backups_.local().action_value(beliefs_.row(belief), action);
      }
    });
    std::ranges::copy(swept_, table_.values.begin());
  }

  /// Returns whether the values have settled. A sweep that is cut short spoils the whole solve.
  bool tighten(int sweeps) {
    const std::vector<double> before = table_.values;
    const Precision precision{run_.target_gap() / 100,
                              [&] { return --sweeps == 0 || run_.cut_short(); }};
    solve_fixed_point(
        table_.values, model_.discount(), Side::kAbove, [&] { sweep(); }, precision);
    const bool spoilt = run_.cut_short();
    for (std::size_t cell = 0; cell < before.size(); ++cell) {
      table_.values[cell] = spoilt ? before[cell] : std::min(before[cell], table_.values[cell]);
    }
    return sweeps > 0;
  }

  const Model& model_;
  Run& run_;
  SparseMatrix beliefs_;
  OneStepValues table_;
  std::vector<double> swept_;
  PerThread<OneStepBackup> backups_;
};

}  // namespace

Method tib_method() {
  return {"tib",
          "The tighter informed upper bound; slower than fib, and never looser.",
          {.upper_bound = true, .other_form = true},
          [](const Model& model, Run& run) { return Tib(model, run).solve(); }};
}

}  // namespace pinch
