// Lets a long computation be abandoned from deep inside, on any thread.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

namespace pinch {

/// Thrown by `EffortBudget`. Whatever was under way is lost.
struct EffortExhausted {
  enum class Cause { kStopped, kWork, kMemory };
  Cause cause;
};

/// Counts work in units of one cell of a SIMD scan, of which a core does some 10^10 a second.
/// The total does not depend on the threads, so neither does whether a task fits under the limit.
class EffortBudget {
 public:
  static constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();
  /// The cost of an operation outside a scan.
  static constexpr std::uint64_t kScalar = 10;

  EffortBudget() = default;
  EffortBudget(std::function<bool()> stop, std::function<bool(std::size_t bytes)> fits,
               std::uint64_t limit = kUnlimited)
      : stop_(std::move(stop)), fits_(std::move(fits)), limit_(limit) {}

  void spend(std::uint64_t work) {
    const std::uint64_t before = spent_.fetch_add(work, std::memory_order_relaxed);
    if (before + work > limit_) throw EffortExhausted{EffortExhausted::Cause::kWork};
    const bool due = before / kPollingWork != (before + work) / kPollingWork;
    if (due && stop_ && stop_()) throw EffortExhausted{EffortExhausted::Cause::kStopped};
  }

  /// To be called before filling this many doubles, a count that may be too large for an integer.
  void make_room(double values) {
    const double bytes = values * sizeof(double);
    if (bytes > 1e15 || (bytes > 1e6 && fits_ && !fits_(static_cast<std::size_t>(bytes)))) {
      throw EffortExhausted{EffortExhausted::Cause::kMemory};
    }
    spend(static_cast<std::uint64_t>(values) * kScalar);
  }

  /// To be called as a list grows an item at a time. It is held twice whenever it doubles.
  void make_room_to_grow(std::size_t items, std::size_t values_each) {
    if (std::has_single_bit(items)) make_room(static_cast<double>(items * values_each));
  }

  std::uint64_t spent() const { return spent_; }

 private:
  static constexpr std::uint64_t kPollingWork = 1 << 20;

  std::function<bool()> stop_;
  std::function<bool(std::size_t)> fits_;
  std::uint64_t limit_ = kUnlimited;
  std::atomic<std::uint64_t> spent_ = 0;
};

}  // namespace pinch
