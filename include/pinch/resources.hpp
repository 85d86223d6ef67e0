// Threads and memory. Pinch uses every usable core unless told otherwise, and what it computes does
// not depend on their number.
#pragma once

#include <cstddef>
#include <functional>

namespace pinch {

/// The cores that this process may use, given its affinity and its control group's CPU quota.
int usable_cores();

/// Runs `work` with at most this many threads; zero means one per usable core.
void with_threads(int threads, const std::function<void()>& work);

/// The memory that the whole process now holds.
std::size_t resident_bytes();

/// How far the process can safely grow, given free memory, its control group and `ulimit -v`.
std::size_t usable_bytes();

}  // namespace pinch
