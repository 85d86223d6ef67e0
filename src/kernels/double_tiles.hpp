// Vectors of doubles in tiles of eight, state-major within a tile, and the scans that exact pruning
// makes over them. Margins there come within a few digits of rounding, so floats would not do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

class DoubleTiles {
 public:
  static constexpr Index kLanes = 8;

  /// One state's cells. The spare lanes of the last tile repeat its first vector.
  struct alignas(64) Row {
    double cells[kLanes];
  };

  struct Hit {
    Index index;
    double score;
  };

  struct Leader {
    Index index;
    double score;
    double lead;  ///< At most its lead over the next best.
  };

  /// The vectors `offset - t * slope`, for t from zero to a thousand.
  struct Ray {
    struct Term {
      Index state;
      double offset;
      double inverse_slope;
    };
    void assign(std::span<const double> offset, std::span<const double> slope);

    std::vector<Term> terms;  ///< First those that fall with t.
    std::size_t falling = 0;
  };

  explicit DoubleTiles(Index length = 0) : length_(length) {}

  Index length() const { return length_; }
  Index size() const { return size_; }
  Index tile_count() const { return (size_ + kLanes - 1) / kLanes; }
  const Row* tile(std::size_t index) const { return rows_.data() + index * length_; }
  Row* tile(std::size_t index) { return rows_.data() + index * length_; }

  void reserve(Index size) { rows_.reserve(std::size_t{size / kLanes + 1} * length_); }
  void add(std::span<const double> values);
  void add(const DoubleTiles& source, Index index);
  void set(Index index, std::span<const double> values);
  void get(Index index, std::span<double> out) const {
    const Row* rows = tile(index / kLanes);
    for (Index state = 0; state < length_; ++state) out[state] = rows[state].cells[index % kLanes];
  }
  double at(Index index, Index state) const {
    return tile(index / kLanes)[state].cells[index % kLanes];
  }
  double dot(SparseView weights, Index index) const;

  /// Keeps the first `size` vectors.
  void truncate(Index size);

  /// Replaces each vector from `first` on by its difference from `origin`, with a largest entry of
  /// one in size. A difference within `rounding` of the origin's size counts as none, a positive
  /// one as no more than `steepest` times the largest negative one, and a vector of none becomes
  /// all -1.
  void to_unit_differences(Index first, std::span<const double> origin, double rounding,
                           double steepest);

  // The scans need at least one vector.

  /// The vector with the highest dot product.
  Hit highest(SparseView weights) const;

  /// The same, but of those within `tie` of the highest, the one that leads in a fixed direction
  /// which no model favours. It is therefore the only best vector at some belief close by.
  Leader leader(SparseView weights, double tie) const;

  /// The vector that `values` exceeds least in any state, and by how much. May stop at one that it
  /// does not exceed at all.
  Hit closest(std::span<const double> values) const;

  /// Clears the bit, in a byte per tile, of each vector that lies wholly below a point of the ray.
  void clear_below(const Ray& ray, std::span<std::uint8_t> bits) const;

 private:
  Row* extend();

  Index length_;
  Index size_ = 0;
  std::vector<Row> rows_;
};

}  // namespace pinch
