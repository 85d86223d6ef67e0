#include "exact/update/envelope.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "pinch/random.hpp"

namespace pinch {

Envelope::Envelope(std::span<const double> first, EffortBudget& effort)
    : states_(static_cast<Index>(first.size())), effort_(&effort), vectors_(states_) {
  effort.make_room(2.0 * states_ * states_);
  vectors_.add(first);
  for (Index corner = 0; corner < states_; ++corner) {
    allocate();
    place(corner)[corner] = 1;
    heights_[corner] = first[corner];
    std::iota(facets(corner).begin(), facets(corner).end(), 0);
    std::iota(neighbours(corner).begin(), neighbours(corner).end(), 0);
    facets(corner)[corner] = states_;
    neighbours(corner)[corner] = kNone;
  }
}

Index Envelope::allocate() {
  effort_->spend(30 * EffortBudget::kScalar * states_);
  if (free_.empty()) {
    if (capacity() % kPage == 0) {
      const std::vector<Index> slots(std::size_t{kPage} * states_);
      pages_.push_back({Vectors(states_, kPage), slots, slots});
    }
    free_.push_back(capacity());
    heights_.emplace_back();
    status_.emplace_back();
  }
  const Index vertex = free_.back();
  free_.pop_back();
  status_[vertex] = Status::kLive;
  return vertex;
}

const std::vector<Index>& Envelope::add(std::span<const double> vector, Index vertex) {
  vectors_.add(vector);
  find_cut(vertex);
  made_.clear();
  for (const Index cut : cut_) {
    for (Index slot = 0; slot < states_; ++slot) {
      const Index neighbour = neighbours(cut)[slot];
      if (neighbour == kNone || holds(neighbour)) sever(cut, slot);
    }
  }
  join_made();
  free_.insert(free_.end(), cut_.begin(), cut_.end());
  return made_;
}

/// How far the newest vector lies above a vertex; zero if it all but touches.
double Envelope::rise(Index vertex) const {
  const std::span<const double> vector = vectors_[vectors_.size() - 1];
  const std::span<const double> mass = position(vertex);
  double value = 0;
  double size = 0;
  for (Index state = 0; state < states_; ++state) {
    value += mass[state] * vector[state];
    size += mass[state] * std::abs(vector[state]);
  }
  return std::abs(value - heights_[vertex]) > kTouching * size ? value - heights_[vertex] : 0;
}

void Envelope::find_cut(Index vertex) {
  cut_.assign(1, vertex);
  status_[vertex] = Status::kCut;
  for (std::size_t next = 0; next < cut_.size(); ++next) {
    effort_->spend(EffortBudget::kScalar * states_ * states_);
    for (const Index neighbour : neighbours(cut_[next])) {
      if (neighbour == kNone || !holds(neighbour) || rise(neighbour) <= 0) continue;
      status_[neighbour] = Status::kCut;
      cut_.push_back(neighbour);
    }
  }
}

void Envelope::sever(Index cut, Index slot) {
  const Index made = allocate();
  made_.push_back(made);
  const Index kept = neighbours(cut)[slot];
  const std::span<double> position = place(made);
  std::ranges::copy(place(cut), position.begin());
  if (kept != kNone) {
    const double above = std::max(rise(cut), 1e-300);
    const double below = std::max(-rise(kept), 0.0);
    for (Index state = 0; state < states_; ++state) {
      position[state] =
          below / (above + below) * position[state] + above / (above + below) * place(kept)[state];
    }
    *std::ranges::find(neighbours(kept), cut) = made;
  }
  std::ranges::copy(facets(cut), facets(made).begin());
  facets(made)[slot] = states_ + vectors_.size() - 1;
  neighbours(made)[slot] = kept;

  heights_[made] = kInfinity;
  for (const Index facet : facets(made)) {
    if (facet < states_) continue;
    const double* vector = vectors_[facet - states_].data();
    const double value = std::inner_product(position.begin(), position.end(), vector, 0.0);
    heights_[made] = std::min(heights_[made], value);
  }
}

/// New vertices are neighbours if they share all facets but one each. Such ends come in pairs.
void Envelope::join_made() {
  struct End {
    std::uint64_t edge = 0;
    Index vertex = kNone;
    Index slot = 0;
  };
  effort_->make_room(4.0 * static_cast<double>(made_.size()) * states_);
  std::vector<End> waiting(std::bit_ceil(made_.size() * states_ + 1));
  const Index newest = states_ + vectors_.size() - 1;
  for (const Index vertex : made_) {
    effort_->spend(10 * EffortBudget::kScalar * states_);
    std::uint64_t all = 0;
    for (const Index facet : facets(vertex)) all += Random::mix(facet + 1);
    for (Index slot = 0; slot < states_; ++slot) {
      if (facets(vertex)[slot] == newest) continue;
      const std::uint64_t edge = all - Random::mix(facets(vertex)[slot] + 1);
      std::size_t at = edge & (waiting.size() - 1);
      while (waiting[at].vertex != kNone && waiting[at].edge != edge) {
        at = (at + 1) & (waiting.size() - 1);
      }
      End& other = waiting[at];
      if (other.vertex == kNone) {
        other = {edge, vertex, slot};
      } else {
        neighbours(vertex)[slot] = other.vertex;
        neighbours(other.vertex)[other.slot] = vertex;
        other.edge = ~edge;  // Rounding can give a face a second pair.
      }
    }
  }
}

}  // namespace pinch
