// Threads. Jobs read frozen data and write only their own slot, and callers merge the slots in
// order, so results do not depend on the number of threads.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "pinch/resources.hpp"

namespace pinch {

/// The most threads that can run jobs, and the number of the calling one.
std::size_t thread_slots();
std::size_t thread_slot();

/// Keeps the whole process to `usable_cores`, outside `with_threads` too. It is for programs.
void keep_to_cpu_quota();

/// Calls `job(begin, end)` on ranges that cover [0, count), or throws what a job threw.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& job);

/// Calls `job(index)` for each index below `count`. Up to `grain` jobs are not worth sharing out.
template <typename Job>
void parallel_for(std::size_t count, std::size_t grain, const Job& job) {
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) job(index);
  });
}

/// Runs two jobs that share no data that either writes, at once if a thread is free.
void side_by_side(const std::function<void()>& first, const std::function<void()>& second);

/// Scratch space for each thread, made on first use. A job that holds it must not start others.
template <typename Scratch>
class PerThread {
 public:
  PerThread() : PerThread([] { return Scratch(); }) {}
  explicit PerThread(std::function<Scratch()> make)
      : make_(std::move(make)), slots_(thread_slots()) {}

  Scratch& local() {
    std::optional<Scratch>& scratch = slots_[thread_slot()].scratch;
    if (!scratch) scratch.emplace(make_());
    return *scratch;
  }

 private:
  struct alignas(64) Slot {
    std::optional<Scratch> scratch;
  };

  std::function<Scratch()> make_;
  std::vector<Slot> slots_;
};

}  // namespace pinch
