#include "kernels/tiles.hpp"

namespace pinch {

Index Tiles::add_column() {
  if (columns_ % kTileColumns == 0) tiles_.emplace_back(rows_);
  return columns_++;
}

void Tiles::keep(std::span<const Index> columns) {
  columns_ = static_cast<Index>(columns.size());
  const Index tiles = (columns_ + kTileColumns - 1) / kTileColumns;
  for (Index first = 0; first < columns_; first += kTileColumns) {
    const Index end = std::min(first + kTileColumns, columns_);
    if (end == first + kTileColumns && columns[end - 1] == end - 1) continue;
    const float* sources[kTileColumns];
    for (Index column = first; column < end; ++column)
      sources[column - first] = &at(0, columns[column]);
    Row* tile = tiles_[first / kTileColumns].data();
    for (std::size_t row = 0; row < rows_; ++row) {
      Row kept{};
      for (Index lane = 0; lane < end - first; ++lane) {
        kept.cells[lane] = sources[lane][row * kTileColumns];
      }
      tile[row] = kept;
    }
  }
  tiles_.resize(tiles);
}

}  // namespace pinch
