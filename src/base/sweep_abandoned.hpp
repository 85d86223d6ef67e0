#pragma once

namespace pinch {

/// A sweep that is stopped halfway says nothing of the error, so it throws this, and
/// `solve_fixed_point` answers from the sweeps before. If there were none, it leaves the values as
/// they came and returns infinity.
struct SweepAbandoned {};

}  // namespace pinch
