#include "base/parallel.hpp"

#include <algorithm>

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "base/control_group.hpp"

namespace pinch {
namespace {

/// By default a job that throws also cancels the loops nested in other jobs, which then return as
/// if they were done. An isolated loop ends early only by throwing.
tbb::task_group_context isolated() { return {tbb::task_group_context::isolated}; }

}  // namespace

std::size_t thread_slots() { return tbb::this_task_arena::max_concurrency(); }

std::size_t thread_slot() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

int usable_cores() {
  static const std::optional<int> quota = control_group_cores();
  const int cores = tbb::info::default_concurrency();
  return std::min(cores, quota.value_or(cores));
}

void keep_to_cpu_quota() {
  if (usable_cores() == tbb::info::default_concurrency()) return;
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                         usable_cores());
}

void with_threads(int threads, const std::function<void()>& work) {
  const int cores = usable_cores();
  tbb::task_arena(threads == 0 ? cores : std::min(threads, cores)).execute(work);
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& job) {
  if (count <= grain) {
    job(0, count);
    return;
  }
  using Range = tbb::blocked_range<std::size_t>;
  tbb::task_group_context context = isolated();
  tbb::parallel_for(
      Range(0, count, std::max<std::size_t>(grain, 1)),
      [&](const Range& range) { job(range.begin(), range.end()); }, context);
}

void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  tbb::task_group_context context = isolated();
  tbb::parallel_invoke(first, second, context);
}

}  // namespace pinch
