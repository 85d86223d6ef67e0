// The most frequent of the sequences that begin at some moments.
#pragma once

#include <functional>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

class SequenceTree {
 public:
  /// The symbol at some depth of a moment's sequence, or `kNone` at its end.
  using Symbols = std::function<Index(Index moment, Index depth)>;

  /// Takes at most `most` sequences, each of which at least `least` moments begin with. Node 0 is
  /// the empty one.
  SequenceTree(std::vector<Index> moments, Symbols symbols, std::size_t most, std::size_t least);

  Index size() const { return static_cast<Index>(children_.size()); }

  /// The nodes of the sequences that the moment begins with, by their length.
  void find_path(Index moment, std::vector<Index>& path) const;

 private:
  struct Child {
    Index symbol;
    Index node;
  };

  Symbols symbols_;
  std::vector<std::vector<Child>> children_;  ///< The most frequent first.
};

}  // namespace pinch
