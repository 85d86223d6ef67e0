// Columns of floats in tiles of 32, row-major within a tile, and the scans over them. A sparse
// query against a tile is one broadcast and a few fused multiply-adds per nonzero.
//
// Floats only choose among columns. Whatever is chosen is then valued in doubles.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

inline constexpr Index kTileColumns = 32;

class Tiles {
 public:
  struct alignas(64) Row {
    float cells[kTileColumns];
  };

  explicit Tiles(Index rows) : rows_(rows) {}

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  std::size_t tile_count() const { return tiles_.size(); }
  const Row* tile(std::size_t index) const { return tiles_[index].data(); }

  /// Appends a column of zeros, and returns its number.
  Index add_column();
  float& at(Index row, Index column) {
    return tiles_[column / kTileColumns][row].cells[column % kTileColumns];
  }

  /// Keeps only these columns, which ascend.
  void keep(std::span<const Index> columns);

 private:
  Index rows_;
  Index columns_ = 0;
  std::vector<std::vector<Row>> tiles_;
};

struct Weight {
  Index row;
  float value;
};

struct Score {
  Index column;
  float value;
};

/// A search for the columns whose dot product with the weights is highest, or nearly so.
struct LeaderQuery {
  std::vector<Weight> weights;
  Index first_column = 0;
  /// The best score so far, less its rounding error. The scan raises it.
  float threshold = 0;
  /// Every column that beat the threshold of its time.
  std::vector<Score> leaders;
};

/// A little under a score, by the rounding error of a float sum whose terms share a sign.
inline float less_scan_error(float score) { return score - 2e-6F * std::abs(score) - 1e-30F; }

/// Answers all queries in one pass, so that each tile is fetched once.
void find_leaders(const Tiles& tiles, std::span<LeaderQuery> queries);

/// Sets `ratios[column]` to 1 / max(weight x cell), or to zero if the column's bit is set in its
/// tile's word of `excluded`. With the reciprocals of a belief as weights, this is how much of each
/// column fits under that belief.
void fit_ratios(const Tiles& tiles, std::span<const Weight> weights,
                std::span<const std::uint32_t> excluded, std::vector<float>& ratios);

/// The `count` columns with the highest dot product times ratio above `floor`, best first.
void top_scaled_dots(const Tiles& tiles, std::span<const Weight> weights,
                     std::span<const float> ratios, float floor, std::size_t count,
                     std::vector<Score>& top);

/// The OR of `bits[i] & filter[i]`.
std::uint32_t filtered_union(std::span<const std::uint32_t> bits, const std::uint32_t* filter);

}  // namespace pinch
