#pragma once

#include <vector>

#include <boost/align/aligned_allocator.hpp>

namespace pinch {

/// Starts on a cache line, so that no SIMD vector straddles two.
using AlignedDoubles = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

}  // namespace pinch
