#include "kernels/markov_steps.hpp"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/markov_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t kCount>
using Count = std::integral_constant<std::size_t, kCount>;

/// `kStride` is zero unless the stride is known, which spares small models every loop over it.
template <std::size_t kStride>
struct Steps {
  using Doubles = hn::CappedTag<double, kStride == 4 ? 4 : 8>;
  using Vector = hn::Vec<Doubles>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Doubles());

  static std::size_t known(std::size_t stride) { return kStride == 0 ? stride : kStride; }

  /// Covers a row with tiles of `kWidest` vectors, then with narrower ones.
  template <std::size_t kWidest, typename Tile>
  static HWY_INLINE void cover(std::size_t at, std::size_t stride, const Tile& tile) {
    for (; at + kWidest * kLanes <= stride; at += kWidest * kLanes) tile(Count<kWidest>(), at);
    if constexpr (kWidest > 1) cover<kWidest / 2>(at, stride, tile);
  }

  /// Hands each vector of weights x matrix to `take`. Narrow tiles split the rows among several
  /// sums, or each addition would wait for the last.
  template <std::size_t kWidth, typename Take>
  static HWY_INLINE void product_tile(const double* weights, const double* matrix,
                                      std::size_t states, std::size_t stride, std::size_t at,
                                      const Take& take) {
    constexpr std::size_t kSums = std::max<std::size_t>(1, 4 / kWidth);
    Vector sums[kSums][kWidth];
    for (auto& each : sums) {
      for (Vector& sum : each) sum = Zero(Doubles());
    }
    const auto add = [&](std::size_t row, Vector* to) HWY_ATTR {
      const Vector weight = Set(Doubles(), weights[row]);
      for (std::size_t part = 0; part < kWidth; ++part) {
        to[part] =
            MulAdd(weight, Load(Doubles(), matrix + row * stride + at + part * kLanes), to[part]);
      }
    };
    std::size_t row = 0;
    for (; row + kSums <= states; row += kSums) {
      for (std::size_t sum = 0; sum < kSums; ++sum) add(row + sum, sums[sum]);
    }
    for (; row < states; ++row) add(row, sums[0]);
    for (std::size_t part = 0; part < kWidth; ++part) {
      for (std::size_t sum = 1; sum < kSums; ++sum) {
        sums[0][part] = Add(sums[0][part], sums[sum][part]);
      }
      take(at + part * kLanes, sums[0][part]);
    }
  }

  template <typename Take>
  static HWY_INLINE void product(const double* weights, const double* matrix, std::size_t states,
                                 std::size_t stride, const Take& take) {
    cover<8>(0, stride, [&](auto width, std::size_t at) HWY_ATTR {
      product_tile<width>(weights, matrix, states, stride, at, take);
    });
  }

  static HWY_INLINE Vector load(const double* cells) { return Load(Doubles(), cells); }
  static HWY_INLINE void store(Vector values, double* cells) { Store(values, Doubles(), cells); }

  // These two copy their arguments, which stores then cannot change.

  static std::size_t forward(const MarkovRun& given, std::size_t first) {
    const MarkovRun run = given;
    const std::size_t stride = known(run.stride);
    for (std::size_t step = first; step < run.symbols.size(); ++step) {
      const Index symbol = run.symbols[step];
      const double* emissions = run.emissions + symbol * stride;
      const double* before = run.weights + step * stride;
      double* after = run.weights + (step + 1) * stride;
      if (run.outcomes != nullptr) {
        const double* evidence = run.evidence + run.outcomes[step] * stride;
        for (std::size_t at = 0; at < stride; at += kLanes) {
          store(Mul(load(before + at), load(evidence + at)), run.leaving + at);
        }
        before = run.leaving;
      }
      Vector total = Zero(Doubles());
      product(before, run.matrices + run.actions[symbol] * run.states * stride, run.states, stride,
              [&](std::size_t at, Vector moved) HWY_ATTR {
                const Vector joint = Mul(moved, load(emissions + at));
                const Vector kept =
                    IfThenZeroElse(Lt(joint, Set(Doubles(), kFaintestWeight)), joint);
                store(kept, after + at);
                total = Add(total, kept);
              });
      if (GetLane(SumOfLanes(Doubles(), total)) < kSmallSum) return step;
    }
    return run.symbols.size();
  }

  static void backward(const MarkovRun& given, const BackwardRows& given_rows) {
    const MarkovRun run = given;
    const BackwardRows rows = given_rows;
    const std::size_t stride = known(run.stride);
    for (std::size_t step = run.symbols.size(); step-- > 0;) {
      const Index symbol = run.symbols[step];
      const double* before = run.weights + step * stride;
      double* arrivals = rows.arrivals + step * stride;
      double* visits = rows.visits + symbol * stride;
      const Vector scale = Set(Doubles(), rows.scales[step]);
      for (std::size_t at = 0; at < stride; at += kLanes) {
        const Vector ahead = load(before + stride + at);
        const Vector behind = load(rows.backward + at);
        const Vector emitted = Mul(load(run.emissions + symbol * stride + at), scale);
        store(Mul(IfThenElseZero(Gt(ahead, Zero(Doubles())), emitted), behind), arrivals + at);
        store(MulAdd(ahead, behind, load(visits + at)), visits + at);
      }
      product(arrivals, run.matrices + run.actions[symbol] * run.states * stride, run.states,
              stride, [&](std::size_t at, Vector moved) HWY_ATTR {
                if (run.outcomes != nullptr) {
                  const std::size_t cell = run.outcomes[step] * stride + at;
                  const Vector leaving = Mul(load(before + at), load(run.evidence + cell));
                  store(leaving, run.leaving + step * stride + at);
                  store(MulAdd(leaving, moved, load(rows.departures + cell)),
                        rows.departures + cell);
                  moved = Mul(moved, load(run.evidence + cell));
                }
                store(moved, rows.backward + at);
              });
    }
  }

  /// Keeps `kHeight` rows of `kWidth` vectors of the matrix in registers.
  template <std::size_t kHeight, std::size_t kWidth>
  static HWY_INLINE void outer_tile(const double* left, const double* right,
                                    std::span<const std::size_t> offsets, std::size_t stride,
                                    double* corner) {
    Vector sums[kHeight][kWidth];
    for (std::size_t row = 0; row < kHeight; ++row) {
      for (std::size_t part = 0; part < kWidth; ++part) {
        sums[row][part] = Load(Doubles(), corner + row * stride + part * kLanes);
      }
    }
    for (const std::size_t offset : offsets) {
      for (std::size_t row = 0; row < kHeight; ++row) {
        const Vector weight = Set(Doubles(), left[offset + row]);
        for (std::size_t part = 0; part < kWidth; ++part) {
          sums[row][part] =
              MulAdd(weight, Load(Doubles(), right + offset + part * kLanes), sums[row][part]);
        }
      }
    }
    for (std::size_t row = 0; row < kHeight; ++row) {
      for (std::size_t part = 0; part < kWidth; ++part) {
        Store(sums[row][part], Doubles(), corner + row * stride + part * kLanes);
      }
    }
  }

  static void add_outer_products(const double* left, const double* right,
                                 std::span<const std::size_t> offsets, std::size_t states,
                                 std::size_t given_stride, double* matrix) {
    const std::size_t stride = known(given_stride);
    cover<kLanes == 8 ? 4 : 2>(0, stride, [&](auto width, std::size_t at) HWY_ATTR {
      std::size_t row = 0;
      for (; row + 4 <= states; row += 4) {
        outer_tile<4, width>(left + row, right + at, offsets, stride, matrix + row * stride + at);
      }
      for (; row < states; ++row) {
        outer_tile<1, width>(left + row, right + at, offsets, stride, matrix + row * stride + at);
      }
    });
  }

  static MarkovSteps all() { return {forward, backward, add_outer_products}; }
};

void choose_steps(std::size_t stride, MarkovSteps& steps) {
  if (stride == 4) {
    steps = Steps<4>::all();
  } else {
    steps = stride == 16 ? Steps<16>::all() : Steps<0>::all();
  }
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

HWY_EXPORT(choose_steps);
MarkovSteps markov_steps(std::size_t stride) {
  MarkovSteps steps{};
  HWY_DYNAMIC_DISPATCH(choose_steps)(stride, steps);
  return steps;
}

}  // namespace pinch
#endif
