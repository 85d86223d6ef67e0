// The alpha vectors that compete within one block, laid out for finding the best at a belief.
//
// The tiles hold each value's distance below a ceiling. All terms of a scan then share a sign, so
// its error is relative to the result, whatever the offset or range of the rewards. Vectors within
// that error of the best are compared in doubles.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/tiles.hpp"
#include "pinch/policy.hpp"

namespace pinch {

class VectorSet {
 public:
  /// Each thread needs its own.
  using Scratch = std::vector<LeaderQuery>;

  struct Query {
    SparseView belief;   ///< Within the block.
    Best* best;          ///< The best so far, which the search improves on.
    Index first_id = 0;  ///< Vectors with smaller ids are skipped.
    /// The scan leaves out each state that can change no value by this much.
    double negligible = 0;
  };

  /// `ceiling` has, for each state of the model, a value that no vector exceeds; the closer the
  /// better. It and `blocks` must outlive the set.
  VectorSet(const Blocks& blocks, Index block, std::span<const double> ceiling);

  /// Ids must ascend. The node belongs to this block or to `kWhole`. Its values are not copied, and
  /// must last: the node may be moved, but not changed.
  void add(Index id, const Node& node);

  void keep_if(const std::function<bool(Index id)>& wanted);

  std::span<const Index> ids() const { return ids_; }

  void improve(std::span<const Query> queries, Scratch& scratch) const;
  Best best(SparseView belief, Scratch& scratch) const;

 private:
  struct Source {
    const double* values;
    Index block;
  };

  void prepare(const Query& query, LeaderQuery& scan) const;
  double exact_value(Index column, SparseView belief) const;

  const Blocks* blocks_;
  Index block_;
  std::span<const double> ceiling_;
  Tiles tiles_;
  std::vector<float> depths_;  ///< By row, the farthest that a value has been below the ceiling.
  std::vector<Index> ids_;
  std::vector<Source> sources_;
};

}  // namespace pinch
