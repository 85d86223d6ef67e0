#include "kernels/double_tiles.hpp"

#include <algorithm>
#include <cmath>

namespace pinch {
namespace {

/// The first vector of a tile fills its spare lanes too.
void fill_lane(std::span<DoubleTiles::Row> rows, Index lane, const double* values,
               std::size_t stride) {
  if (lane == 0) {
    for (std::size_t state = 0; state < rows.size(); ++state) {
      std::fill_n(rows[state].cells, DoubleTiles::kLanes, values[state * stride]);
    }
  } else {
    for (std::size_t state = 0; state < rows.size(); ++state) {
      rows[state].cells[lane] = values[state * stride];
    }
  }
}

}  // namespace

void DoubleTiles::Ray::assign(std::span<const double> offset, std::span<const double> slope) {
  terms.resize(offset.size());
  falling = 0;
  std::size_t rising = terms.size();
  for (Index state = 0; state < offset.size(); ++state) {
    const bool level = std::abs(slope[state]) < 1e-290;
    const double inverse = level ? 1e290 : 1 / slope[state];
    terms[inverse > 0 ? falling++ : --rising] = {state, offset[state], inverse};
  }
}

/// Makes room for one more vector, and returns its tile.
DoubleTiles::Row* DoubleTiles::extend() {
  const std::size_t needed = std::size_t{size_ / kLanes + 1} * length_;
  if (rows_.size() < needed) rows_.resize(needed);
  return tile(size_++ / kLanes);
}

void DoubleTiles::add(std::span<const double> values) {
  const Index lane = size_ % kLanes;
  fill_lane(std::span(extend(), length_), lane, values.data(), 1);
}

void DoubleTiles::add(const DoubleTiles& source, Index index) {
  const Index lane = size_ % kLanes;
  fill_lane(std::span(extend(), length_), lane, source.tile(index / kLanes)->cells + index % kLanes,
            kLanes);
}

void DoubleTiles::set(Index index, std::span<const double> values) {
  Row* rows = tile(index / kLanes);
  for (Index state = 0; state < length_; ++state) rows[state].cells[index % kLanes] = values[state];
  if (index == size_ / kLanes * kLanes) truncate(size_);
}

double DoubleTiles::dot(SparseView weights, Index index) const {
  const Row* rows = tile(index / kLanes);
  double total = 0;
  for (const auto& [state, weight] : weights) total += weight * rows[state].cells[index % kLanes];
  return total;
}

void DoubleTiles::truncate(Index size) {
  size_ = size;
  if (size % kLanes == 0) return;
  for (Row& row : std::span(rows_).subspan(std::size_t{size / kLanes} * length_, length_)) {
    std::fill(row.cells + size % kLanes, row.cells + kLanes, row.cells[0]);
  }
}

}  // namespace pinch
