// The vertices of the upper envelope of some vectors over the belief simplex.
//
// The envelope is kept as a simple polytope: each vertex lies on as many facets as there are
// states, and has one neighbour for each facet that it can leave. A new vector cuts off a connected
// set of vertices and leaves a new one on each edge that it severs. It counts as passing just below
// a vertex that it touches, so a degenerate vertex is held as several in one place, and the edges
// never depend on a comparison of coordinates.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/vectors.hpp"

namespace pinch {

class Envelope {
 public:
  /// A vector within this share of a vertex's height only touches it, so heights are no finer.
  static constexpr double kTouching = 1e-13;

  /// The vertices are the corners, numbered as their states.
  Envelope(std::span<const double> first, EffortBudget& effort);

  /// Adds a vector that lies above this vertex, and returns the vertices made. They may take the
  /// numbers of those that an earlier call cut off.
  const std::vector<Index>& add(std::span<const double> vector, Index vertex);

  /// One more than the highest number of a vertex.
  Index capacity() const { return static_cast<Index>(heights_.size()); }
  bool holds(Index vertex) const { return status_[vertex] == Status::kLive; }
  std::span<const double> position(Index vertex) const {
    return pages_[vertex / kPage].positions[vertex % kPage];
  }
  /// The least value there of the vectors that meet at the vertex.
  double height(Index vertex) const { return heights_[vertex]; }

 private:
  enum class Status : char { kLive, kCut };

  static constexpr Index kPage = 64;
  /// Vertices come in pages, since copying them all as a list grows would hold up a stop.
  struct Page {
    Vectors positions;
    /// Facets below the number of states are the sides of the simplex, and the vectors follow.
    std::vector<Index> facets;
    /// Leaving the facet in the same slot leads here; at a corner, leaving the vector leads
    /// nowhere.
    std::vector<Index> neighbours;
  };

  std::span<double> place(Index vertex) { return pages_[vertex / kPage].positions[vertex % kPage]; }
  std::span<Index> facets(Index vertex) {
    return {&pages_[vertex / kPage].facets[std::size_t{vertex % kPage} * states_], states_};
  }
  std::span<Index> neighbours(Index vertex) {
    return {&pages_[vertex / kPage].neighbours[std::size_t{vertex % kPage} * states_], states_};
  }
  Index allocate();
  double rise(Index vertex) const;
  void find_cut(Index vertex);
  void sever(Index cut, Index slot);
  void join_made();

  Index states_;
  EffortBudget* effort_;
  Vectors vectors_;
  std::vector<Page> pages_;
  std::vector<double> heights_;
  std::vector<Status> status_;
  std::vector<Index> free_;
  std::vector<Index> cut_;
  std::vector<Index> made_;
};

}  // namespace pinch
