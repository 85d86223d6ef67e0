#pragma once

namespace pinch {

/// The time limit of a solve that states none, unless its method is exact.
inline constexpr double kDefaultSeconds = 60;

}  // namespace pinch
