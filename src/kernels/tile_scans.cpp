#include <algorithm>

#include "kernels/tiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_scans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kTileColumns / 2> kFloats;
using Floats = hn::Vec<decltype(kFloats)>;

struct Sum {
  static HWY_INLINE Floats step(Floats weight, Floats cells, Floats total) {
    return MulAdd(weight, cells, total);
  }
  static HWY_INLINE Floats merge(Floats first, Floats second) { return Add(first, second); }
};

struct Maximum {
  static HWY_INLINE Floats step(Floats weight, Floats cells, Floats total) {
    return Max(total, Mul(weight, cells));
  }
  static HWY_INLINE Floats merge(Floats first, Floats second) { return Max(first, second); }
};

/// Folds the weighted rows of a tile into one, on four accumulators to hide their latency.
template <typename Fold>
HWY_INLINE void fold_rows(const Tiles::Row* tile, std::span<const Weight> weights, float* out) {
  const std::size_t lanes = Lanes(kFloats);
  for (std::size_t at = 0; at < kTileColumns; at += 2 * lanes) {
    const auto add = [&](const Weight& weight, Floats& left, Floats& right) HWY_ATTR {
      const Floats factor = Set(kFloats, weight.value);
      const float* cells = tile[weight.row].cells + at;
      left = Fold::step(factor, Load(kFloats, cells), left);
      right = Fold::step(factor, Load(kFloats, cells + lanes), right);
    };
    Floats even_left = Zero(kFloats);
    Floats even_right = even_left;
    Floats odd_left = even_left;
    Floats odd_right = even_left;
    std::size_t index = 0;
    for (; index + 1 < weights.size(); index += 2) {
      add(weights[index], even_left, even_right);
      add(weights[index + 1], odd_left, odd_right);
    }
    if (index < weights.size()) add(weights[index], even_left, even_right);
    StoreU(Fold::merge(even_left, odd_left), kFloats, out + at);
    StoreU(Fold::merge(even_right, odd_right), kFloats, out + at + lanes);
  }
}

HWY_INLINE Floats lane_maxima(const float* scores) {
  Floats highest = LoadU(kFloats, scores);
  for (std::size_t at = Lanes(kFloats); at < kTileColumns; at += Lanes(kFloats)) {
    highest = Max(highest, LoadU(kFloats, scores + at));
  }
  return highest;
}

HWY_INLINE bool any_above(const float* scores, float threshold) {
  return !AllFalse(kFloats, Gt(lane_maxima(scores), Set(kFloats, threshold)));
}

/// Calls `visit(lane)` for each score above the threshold.
template <typename Visit>
HWY_INLINE void for_each_above(const float* scores, float threshold, const Visit& visit) {
  for (Index at = 0; at < kTileColumns; at += Lanes(kFloats)) {
    std::uint8_t bytes[8] = {};
    StoreMaskBits(kFloats, Gt(LoadU(kFloats, scores + at), Set(kFloats, threshold)), bytes);
    for (std::uint32_t bits = bytes[0] | bytes[1] << 8U; bits != 0; bits &= bits - 1) {
      visit(at + static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero32(bits)));
    }
  }
}

void find_leaders(const Tiles& tiles, std::span<LeaderQuery> queries) {
  Index lowest = tiles.columns();
  for (const LeaderQuery& query : queries) lowest = std::min(lowest, query.first_column);
  Tiles::Row row;
  float* scores = row.cells;
  // The newest columns tend to be best, so starting with them raises the thresholds early.
  for (std::size_t tile = tiles.tile_count(); tile-- > lowest / kTileColumns;) {
    const auto first = static_cast<Index>(tile * kTileColumns);
    const Index filled = std::min(kTileColumns, tiles.columns() - first);
    for (LeaderQuery& query : queries) {
      if (query.first_column >= first + filled) continue;
      fold_rows<Sum>(tiles.tile(tile), query.weights, scores);
      std::fill(scores + filled, scores + kTileColumns, -HUGE_VALF);
      if (!any_above(scores, query.threshold)) continue;
      const float best = GetLane(MaxOfLanes(kFloats, lane_maxima(scores)));
      query.threshold = std::max(query.threshold, less_scan_error(best));
      for_each_above(scores, query.threshold, [&](Index lane) {
        if (first + lane >= query.first_column)
          query.leaders.push_back({first + lane, scores[lane]});
      });
    }
  }
}

void fit_ratios(const Tiles& tiles, std::span<const Weight> weights,
                std::span<const std::uint32_t> excluded, std::vector<float>& ratios) {
  ratios.resize(tiles.tile_count() * kTileColumns);
  for (std::size_t tile = 0; tile < tiles.tile_count(); ++tile) {
    float* out = ratios.data() + tile * kTileColumns;
    if (~excluded[tile] == 0) {
      std::fill_n(out, kTileColumns, 0.0F);
      continue;
    }
    fold_rows<Maximum>(tiles.tile(tile), weights, out);
    for (std::size_t at = 0; at < kTileColumns; at += Lanes(kFloats)) {
      const std::uint32_t word = excluded[tile] >> at;
      const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(word),
                                     static_cast<std::uint8_t>(word >> 8U)};
      // Excluded columns may have no overlap at all, and must not divide by zero.
      const Floats largest = Max(LoadU(kFloats, out + at), Set(kFloats, 0.5F));
      StoreU(IfThenZeroElse(LoadMaskBits(kFloats, bytes), Div(Set(kFloats, 1), largest)), kFloats,
             out + at);
    }
  }
}

void top_scaled_dots(const Tiles& tiles, std::span<const Weight> weights,
                     std::span<const float> ratios, float floor, std::size_t count,
                     std::vector<Score>& top) {
  top.clear();
  Tiles::Row row;
  float* scores = row.cells;
  for (std::size_t tile = tiles.tile_count(); tile-- > 0;) {
    const auto first = static_cast<Index>(tile * kTileColumns);
    if (!any_above(&ratios[first], 0)) continue;
    fold_rows<Sum>(tiles.tile(tile), weights, scores);
    for (std::size_t at = 0; at < kTileColumns; at += Lanes(kFloats)) {
      Store(Mul(Load(kFloats, scores + at), LoadU(kFloats, &ratios[first + at])), kFloats,
            scores + at);
    }
    if (!any_above(scores, floor)) continue;
    for_each_above(scores, floor, [&](Index lane) {
      if (scores[lane] <= floor) return;
      if (top.size() < count) top.emplace_back();
      std::size_t place = top.size() - 1;
      for (; place > 0 && top[place - 1].value < scores[lane]; --place) top[place] = top[place - 1];
      top[place] = {first + lane, scores[lane]};
      if (top.size() == count) floor = top.back().value;
    });
  }
}

std::uint32_t filtered_union(std::span<const std::uint32_t> bits, const std::uint32_t* filter) {
  std::uint32_t all = 0;
  for (std::size_t index = 0; index < bits.size(); ++index) all |= bits[index] & filter[index];
  return all;
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

HWY_EXPORT(find_leaders);
void find_leaders(const Tiles& tiles, std::span<LeaderQuery> queries) {
  HWY_DYNAMIC_DISPATCH(find_leaders)(tiles, queries);
}

HWY_EXPORT(fit_ratios);
void fit_ratios(const Tiles& tiles, std::span<const Weight> weights,
                std::span<const std::uint32_t> excluded, std::vector<float>& ratios) {
  HWY_DYNAMIC_DISPATCH(fit_ratios)(tiles, weights, excluded, ratios);
}

HWY_EXPORT(top_scaled_dots);
void top_scaled_dots(const Tiles& tiles, std::span<const Weight> weights,
                     std::span<const float> ratios, float floor, std::size_t count,
                     std::vector<Score>& top) {
  HWY_DYNAMIC_DISPATCH(top_scaled_dots)(tiles, weights, ratios, floor, count, top);
}

HWY_EXPORT(filtered_union);
std::uint32_t filtered_union(std::span<const std::uint32_t> bits, const std::uint32_t* filter) {
  return HWY_DYNAMIC_DISPATCH(filtered_union)(bits, filter);
}

}  // namespace pinch
#endif
