#include "kernels/narrow_tile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void column_scores(const NarrowRow* tile, std::span<const Weight> weights, NarrowRow& scores) {
  const hn::CappedTag<float, NarrowRow::kColumns> floats;
  using Floats = hn::Vec<decltype(floats)>;
  for (std::size_t at = 0; at < NarrowRow::kColumns; at += Lanes(floats)) {
    const auto add = [&](const Weight& weight, Floats& total) HWY_ATTR {
      total = MulAdd(Set(floats, weight.value), Load(floats, tile[weight.row].cells + at), total);
    };
    Floats totals[4] = {Zero(floats), Zero(floats), Zero(floats),
                        Zero(floats)};  // To hide latency.
    std::size_t index = 0;
    for (; index + 4 <= weights.size(); index += 4) {
      for (std::size_t part = 0; part < 4; ++part) add(weights[index + part], totals[part]);
    }
    for (; index < weights.size(); ++index) add(weights[index], totals[0]);
    Store(Add(Add(totals[0], totals[1]), Add(totals[2], totals[3])), floats, scores.cells + at);
  }
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

HWY_EXPORT(column_scores);
NarrowRow column_scores(const NarrowRow* tile, std::span<const Weight> weights) {
  NarrowRow scores;
  HWY_DYNAMIC_DISPATCH(column_scores)(tile, weights, scores);
  return scores;
}

}  // namespace pinch
#endif
