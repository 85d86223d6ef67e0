// What the models of a walker on a grid share.
#pragma once

#include <array>

#include "pinch/sparse.hpp"

namespace pinch {

enum Direction : Index { kNorth, kSouth, kEast, kWest };

/// A distribution with one outcome.
inline std::array<Entry, 1> certainly(Index outcome) { return {{{outcome, 1}}}; }

}  // namespace pinch
