// What the operating system says of this process's memory.
#pragma once

#include <cstddef>

namespace pinch {

std::size_t resident_bytes();

/// Hands freed memory back, so that it no longer counts as resident.
void release_free_memory();

/// How far the process can safely grow, given free memory, its control group and `ulimit -v`.
std::size_t usable_bytes();

/// How much of a limit a solver may fill. It sees the limit only once it has passed it, and its
/// result must then be written, so some is kept back.
std::size_t working_bytes(std::size_t limit);

}  // namespace pinch
