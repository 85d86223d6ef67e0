// The cheap bounds, with one vector per action (Hauskrecht 2000). They start every search.
//
// Each takes a horizon, with perhaps a terminal value for each state, and then has a stage per step
// as a `Policy` does; without one, the discount must be below one. They are valid however early
// `precision` stops them, which they ask from any thread; once it says so, it must go on saying so.
#pragma once

#include <optional>
#include <vector>

#include "base/fixed_point.hpp"
#include "kernels/rows.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// For each stage, an upper bound on the value of each action (column) in each state (row).
using ActionValues = std::vector<RowTable>;

/// The largest value in each row.
std::vector<double> best_by_state(const RowTable& table);

/// Assumes that the state is seen from the next step on.
ActionValues qmdp_bound(const Model& model, std::optional<Index> horizon,
                        const Precision& precision, std::span<const double> terminal = {});

/// The fast informed bound, which assumes that each state is revealed a step late.
ActionValues fast_informed_bound(const Model& model, std::optional<Index> horizon,
                                 const Precision& precision, std::span<const double> terminal = {});

/// Lowers the QMDP bound towards that one, so that the two can have different tolerances.
ActionValues inform(const Model& model, ActionValues qmdp, bool finite, const Precision& precision);

/// One more step of that bound. `later` begins with a row for each state.
RowTable informed_step(const Model& model, const RowTable& later);

enum class StateSeen { kAtOnce, kOneStepLate };

/// Takes the QMDP or the informed bound from a discount just below 1 to 1, where the model's total
/// must be finite. Returns nothing if it is stopped first.
std::optional<RowTable> total_reward_bound(const Model& model, RowTable guess, StateSeen seen,
                                           const Precision& precision);

/// The same bound as vectors without links.
Policy to_policy(const ActionValues& bound, bool finite);

/// For each action, the controller that repeats it, with its earned value.
Policy blind_policy(const Model& model, std::optional<Index> horizon, const Precision& precision,
                    std::span<const double> terminal = {});

}  // namespace pinch
