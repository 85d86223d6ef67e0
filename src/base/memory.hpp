// What the operating system says of this process's memory.
#pragma once

#include <cstddef>
#include <new>
#include <optional>

#include "pinch/resources.hpp"

namespace pinch {

/// Hands freed memory back, so that it no longer counts as resident.
void release_free_memory();

/// The limit for a run: what was asked, as far as the control group allows, or `usable_bytes`.
std::size_t allowed_bytes(std::optional<double> megabytes);

/// As `usable_bytes`, but beside what the process holds already.
std::size_t spare_bytes();

/// How much of a limit a solver may fill. It sees the limit only once it has passed it, and its
/// result must then be written, so some is kept back. It is zero once a `MemoryReserve` is spent.
std::size_t working_bytes(std::size_t limit);

/// Holds back address space, at no cost in memory, and gives it up when `new` fails. That
/// allocation then succeeds, and the run ends as at its memory limit, with room to finish.
/// It sets the process's new-handler, so it is for programs, one at a time.
class MemoryReserve {
 public:
  MemoryReserve();
  ~MemoryReserve();
  MemoryReserve(const MemoryReserve&) = delete;
  MemoryReserve& operator=(const MemoryReserve&) = delete;

 private:
  std::new_handler earlier_handler_;
};

}  // namespace pinch
