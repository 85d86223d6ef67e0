#include "kernels/batch_scan.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/batch_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kMostLanes = 16;
constexpr hn::CappedTag<float, kMostLanes> kBatchFloats;
using BatchFloats = hn::Vec<decltype(kBatchFloats)>;
constexpr std::size_t kGroup = BatchScan::kGroup;
/// States are taken in runs of so many, which fit the nearest cache and keep sums short.
constexpr std::size_t kRun = 64;

/// For each lane, the least depth so far, its label, and the least depth with another label.
struct Shallowest {
  HWY_INLINE Shallowest()
      : least(Set(kBatchFloats, HUGE_VALF)), second(least), label(Set(kBatchFloats, -1)) {}

  HWY_INLINE void offer(BatchFloats depths, BatchFloats labels) {
    second = IfThenElse(Eq(labels, label), second, Min(second, Max(least, depths)));
    label = IfThenElse(Lt(depths, least), labels, label);
    least = Min(least, depths);
  }

  BatchFloats least;
  BatchFloats second;
  BatchFloats label;
};

/// The lanes whose masses, `stride` apart, are none negative and sum to one. Clears those that are
/// too small to count, since denormal floats are slow.
HWY_INLINE auto plain_distributions(float* masses, std::size_t states, std::size_t stride) {
  BatchFloats total = Zero(kBatchFloats);
  BatchFloats lost = total;  // Kahan's correction, since there may be very many terms.
  BatchFloats lowest = total;
  for (std::size_t state = 0; state < states; ++state) {
    const BatchFloats given = LoadU(kBatchFloats, masses + state * stride);
    const BatchFloats mass = IfThenZeroElse(Lt(given, Set(kBatchFloats, 1e-25F)), given);
    StoreU(mass, kBatchFloats, masses + state * stride);
    const BatchFloats term = Sub(mass, lost);
    const BatchFloats raised = Add(total, term);
    lost = Sub(Sub(raised, total), term);
    total = raised;
    lowest = Min(lowest, CopySign(Set(kBatchFloats, 1), given));  // Rounding to zero keeps a sign.
  }
  return And(Lt(Abs(Sub(total, Set(kBatchFloats, 1))), Set(kBatchFloats, 5e-6F)),
             Ge(lowest, Zero(kBatchFloats)));
}

/// For a group of vectors, the dot products with two registers of beliefs.
struct GroupSums {
  HWY_INLINE GroupSums() {
    for (auto& pair : sums) pair[0] = pair[1] = Zero(kBatchFloats);
  }

  HWY_INLINE GroupSums(const float* depths, const float* masses, std::size_t states) : GroupSums() {
    const std::size_t lanes = Lanes(kBatchFloats);
    for (; states > 0; --states, masses += 2 * lanes) {
      const BatchFloats left = LoadU(kBatchFloats, masses);
      const BatchFloats right = LoadU(kBatchFloats, masses + lanes);
      for (auto& pair : sums) {
        const BatchFloats depth = Set(kBatchFloats, *depths++);
        pair[0] = MulAdd(depth, left, pair[0]);
        pair[1] = MulAdd(depth, right, pair[1]);
      }
    }
  }

  HWY_INLINE void add(const GroupSums& more) {
    for (std::size_t member = 0; member < kGroup; ++member) {
      sums[member][0] = Add(sums[member][0], more.sums[member][0]);
      sums[member][1] = Add(sums[member][1], more.sums[member][1]);
    }
  }

  BatchFloats sums[kGroup][2];
};

/// Scans two registers of beliefs, laid out by state, and stores each winner's label or -1.
HWY_INLINE void scan_panel(std::span<const float> depths, const float* labels, std::size_t states,
                           float* panel, float* winners) {
  const std::size_t lanes = Lanes(kBatchFloats);
  const auto left_plain = plain_distributions(panel, states, 2 * lanes);
  const auto right_plain = plain_distributions(panel + lanes, states, 2 * lanes);
  Shallowest best[2];
  for (std::size_t first = 0; first < depths.size(); first += kGroup * states) {
    GroupSums group(&depths[first], panel, std::min(kRun, states));
    for (std::size_t state = kRun; state < states; state += kRun) {
      group.add(GroupSums(&depths[first + kGroup * state], panel + 2 * lanes * state,
                          std::min(kRun, states - state)));
    }
    for (const auto& pair : group.sums) {
      const BatchFloats label = Set(kBatchFloats, *labels++);
      best[0].offer(pair[0], label);
      best[1].offer(pair[1], label);
    }
  }
  // Both sums may be off by a rounding for each term of a run, and for each run. The margin of one
  // covers the doubles that would decide a close call, and what underflows.
  const std::size_t roundings = std::min(kRun, states) + states / kRun + 4;
  const BatchFloats error = Set(kBatchFloats, 1 + 0x1p-23F * static_cast<float>(roundings));
  for (std::size_t half = 0; half < 2; ++half) {
    const BatchFloats reach = MulAdd(best[half].least, error, Set(kBatchFloats, 1));
    const auto sure = And(Gt(best[half].second, reach), half == 0 ? left_plain : right_plain);
    StoreU(IfThenElse(sure, best[half].label, Set(kBatchFloats, -1)), kBatchFloats,
           winners + half * lanes);
  }
}

HWY_FLATTEN void find_winners(std::span<const float> depths, const float* labels,
                              std::size_t states, std::span<const double> beliefs,
                              std::span<Index> winners, std::vector<float>& scratch) {
  const std::size_t width = 2 * Lanes(kBatchFloats);
  scratch.resize(width * states + kMostLanes);
  float* panel = scratch.data();
  while (reinterpret_cast<std::uintptr_t>(panel) % 64 != 0) ++panel;  // To a cache line.
  for (std::size_t first = 0; first < winners.size(); first += width) {
    const std::size_t count = std::min(width, winners.size() - first);
    const double* rows = beliefs.data() + first * states;
    for (std::size_t run = 0; run < states; run += kRun) {
      const std::size_t length = std::min(kRun, states - run);
      for (std::size_t lane = 0; lane < count; ++lane) {
        const double* masses = rows + lane * states + run;
        float* cell = panel + run * width + lane;
        for (std::size_t state = 0; state < length; ++state) {
          cell[state * width] = static_cast<float>(masses[state]);
        }
      }
    }
    float numbers[2 * kMostLanes];
    scan_panel(depths, labels, states, panel, numbers);
    for (std::size_t lane = 0; lane < count; ++lane) {
      winners[first + lane] = static_cast<Index>(static_cast<std::int32_t>(numbers[lane]));
    }
  }
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

BatchScan::BatchScan(std::span<const std::span<const double>> vectors,
                     std::span<const Index> labels)
    : states_(vectors[0].size()), labels_(labels.begin(), labels.end()) {
  constexpr Index kLargestLabel = 1 << 24;  // Floats count no further.
  std::vector<double> ceiling(states_, -kInfinity);
  double largest = std::numeric_limits<double>::min();
  for (const std::span<const double> values : vectors) {
    for (std::size_t state = 0; state < states_; ++state) {
      ceiling[state] = std::max(ceiling[state], values[state]);
      largest = std::max(largest, std::abs(values[state]));
    }
  }
  if (std::ranges::max(labels) > kLargestLabel || largest == kInfinity)
    return;  // No winner is ever named.
  // The unit is the margin that a winner needs: well above the rounding of a sum of doubles.
  const double unit = largest * 0x1p-50 * static_cast<double>(states_ + 4);
  constexpr float kPadding = 1e30F;
  labels_.resize((vectors.size() + kGroup - 1) / kGroup * kGroup);
  depths_.assign(labels_.size() * states_, kPadding);
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    float* depth = &depths_[index / kGroup * kGroup * states_ + index % kGroup];
    for (std::size_t state = 0; state < states_; ++state) {
      depth[state * kGroup] = static_cast<float>((ceiling[state] - vectors[index][state]) / unit);
    }
  }
}

HWY_EXPORT(find_winners);
void BatchScan::find_winners(std::span<const double> beliefs, std::span<Index> winners,
                             Scratch& scratch) const {
  HWY_DYNAMIC_DISPATCH(find_winners)(depths_, labels_.data(), states_, beliefs, winners, scratch);
}

}  // namespace pinch
#endif
