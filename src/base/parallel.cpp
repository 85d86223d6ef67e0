#include "base/parallel.hpp"

#include <algorithm>

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

namespace pinch {

std::size_t thread_slots() { return tbb::this_task_arena::max_concurrency(); }

std::size_t thread_slot() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

void with_threads(int threads, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads == 0 ? cores : std::min(threads, cores)).execute(work);
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& job) {
  if (count <= grain) {
    job(0, count);
    return;
  }
  using Range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Range(0, count, std::max<std::size_t>(grain, 1)),
                    [&](const Range& range) { job(range.begin(), range.end()); });
}

void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  tbb::parallel_invoke(first, second);
}

}  // namespace pinch
