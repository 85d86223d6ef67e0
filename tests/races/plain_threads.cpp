// base/parallel.hpp on plain threads. This program links it in place of the library's own, since
// ThreadSanitizer cannot see how oneTBB orders its jobs. To leave races no place to hide, it splits
// every loop whatever its grain, and starts as many threads as it is asked for.
#include <algorithm>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/parallel.hpp"

namespace pinch {
namespace {

/// The slots of one `with_threads`. The first is its caller's.
class Team {
 public:
  explicit Team(std::size_t size) : size_(size), idle_(size - 1) {
    std::iota(idle_.begin(), idle_.end(), 1);
  }

  std::size_t size() const { return size_; }

  /// Up to `wanted` slots, and no more than half of the idle ones, which leaves some to inner
  /// loops.
  std::vector<std::size_t> take(std::size_t wanted) {
    const std::scoped_lock lock(mutex_);
    const std::size_t kept = idle_.size() - std::min(wanted, (idle_.size() + 1) / 2);
    std::vector<std::size_t> taken(idle_.begin() + kept, idle_.end());
    idle_.resize(kept);
    return taken;
  }

  void give_back(const std::vector<std::size_t>& slots) {
    const std::scoped_lock lock(mutex_);
    idle_.insert(idle_.end(), slots.begin(), slots.end());
  }

 private:
  std::size_t size_;
  std::mutex mutex_;
  std::vector<std::size_t> idle_;
};

thread_local Team* own_team = nullptr;
thread_local std::size_t own_slot = 0;

}  // namespace

std::size_t thread_slots() { return own_team != nullptr ? own_team->size() : 1; }

std::size_t thread_slot() { return own_slot; }

int usable_cores() { return static_cast<int>(std::max(1U, std::thread::hardware_concurrency())); }

void keep_to_cpu_quota() {}

void with_threads(int threads, const std::function<void()>& work) {
  Team team(threads == 0 ? usable_cores() : threads);
  std::async(std::launch::async, [&] {
    own_team = &team;
    work();
  }).get();
}

void parallel_ranges(std::size_t count, std::size_t,
                     const std::function<void(std::size_t, std::size_t)>& job) {
  if (own_team == nullptr || count < 2) return job(0, count);
  const std::vector<std::size_t> slots = own_team->take(count - 1);
  const auto run_part = [&](std::size_t part) {
    job(count * part / (slots.size() + 1), count * (part + 1) / (slots.size() + 1));
  };
  std::vector<std::future<void>> parts;
  parts.reserve(slots.size());
  for (std::size_t part = 0; part < slots.size(); ++part) {
    parts.push_back(std::async(std::launch::async, [&, part, team = own_team] {
      own_team = team;
      own_slot = slots[part];
      run_part(part);
    }));
  }
  parts.push_back(std::async(std::launch::deferred, run_part, slots.size()));
  parts.back().wait();
  for (const std::future<void>& part : parts) part.wait();
  own_team->give_back(slots);
  for (std::future<void>& part : parts) part.get();
}

void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  parallel_for(2, 1, [&](std::size_t job) { job == 0 ? first() : second(); });
}

}  // namespace pinch
