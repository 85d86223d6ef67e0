#include "agents/vector_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace pinch {
namespace {

/// A vector summed into a few bins, which is enough to tell what it is near.
using Sketch = std::array<double, 32>;

Sketch sketch_of(const std::vector<double>& values) {
  Sketch sketch{};
  for (std::size_t bin = 0; bin < sketch.size(); ++bin) {
    sketch[bin] = std::reduce(values.begin() + bin * values.size() / sketch.size(),
                              values.begin() + (bin + 1) * values.size() / sketch.size());
  }
  return sketch;
}

double product(const Sketch& left, const Sketch& right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0);
}

Sketch difference(Sketch left, const Sketch& right) {
  std::ranges::transform(left, right, left.begin(), std::minus());
  return left;
}

/// How many members each child of a fork takes, so that there are at most `width` children and all
/// but the last are full.
std::size_t members_per_child(std::size_t members, std::size_t width) {
  std::size_t unit = 1;
  while (unit * width < members) unit *= width;
  return unit;
}

std::size_t count_forks(std::size_t members, std::size_t width) {
  const std::size_t unit = members_per_child(members, width);
  if (unit == 1) return 1;
  return 1 + members / unit * count_forks(unit, width) +
         (members % unit > 0 ? count_forks(members % unit, width) : 0);
}

}  // namespace

struct VectorTree::Member {
  Index node;
  const Sketch* sketch;
  double key = 0;
};

VectorTree::VectorTree(const std::vector<Node>& nodes, std::span<const Index> members)
    : length_(nodes[members[0]].values.size()),
      table_(count_forks(members.size(), kWidth) * length_,
             std::min<std::size_t>(members.size(), kWidth)) {
  std::vector<Sketch> sketches(members.size());
  std::vector<Member> sketched;
  for (const Index node : members) {
    Sketch& sketch = sketches[sketched.size()];
    if (members.size() > kWidth) sketch = sketch_of(nodes[node].values);
    sketched.push_back({node, &sketch});
  }
  grow(nodes, sketched);
}

/// Orders the members so that each run of `unit` holds similar ones, by halving them again and
/// again across the line between two that lie far apart.
void VectorTree::bisect(std::span<Member> members, std::size_t unit) {
  if (members.size() <= unit) return;
  const auto farthest_from = [&](const Sketch& origin) -> const Sketch& {
    for (Member& member : members) {
      const Sketch apart = difference(*member.sketch, origin);
      member.key = product(apart, apart);
    }
    return *std::ranges::max(members, {}, &Member::key).sketch;
  };
  const Sketch& end = farthest_from(*members[0].sketch);
  const Sketch line = difference(farthest_from(end), end);
  for (Member& member : members) member.key = product(*member.sketch, line);
  const std::size_t half = (members.size() + 2 * unit - 1) / (2 * unit) * unit;
  std::ranges::nth_element(members, members.begin() + half, {}, &Member::key);
  bisect(members.first(half), unit);
  bisect(members.subspan(half), unit);
}

/// Returns the number of the new fork.
Index VectorTree::grow(const std::vector<Node>& nodes, std::span<Member> members) {
  const std::size_t unit = members_per_child(members.size(), kWidth);
  const auto number = static_cast<Index>(forks_.size());
  forks_.emplace_back();
  Fork fork{.is_leaf = unit == 1};
  if (!fork.is_leaf) bisect(members, unit);
  for (std::size_t first = 0; first < members.size(); first += unit) {
    fork.children.push_back(
        fork.is_leaf ? members[first].node
                     : grow(nodes, members.subspan(first, std::min(unit, members.size() - first))));
  }
  for (Index position = 0; position < length_; ++position) {
    double* cell = table_[number * length_ + position].data();
    for (const Index child : fork.children) {
      *cell++ = fork.is_leaf ? nodes[child].values[position] : highest(child, position);
    }
  }
  forks_[number] = std::move(fork);
  return number;
}

double VectorTree::highest(Index fork, Index position) const {
  return std::ranges::max(table_[fork * length_ + position].first(forks_[fork].children.size()));
}

void VectorTree::search(Index fork, SparseView weights, Best& best) const {
  const auto& [is_leaf, children] = forks_[fork];
  std::array<double, kWidth> sums;
  table_.mix(weights, nullptr, sums.data(), fork * length_);
  for (const std::span bounds = std::span(sums).first(children.size());;) {
    const auto top = std::ranges::max_element(bounds);
    if (!(*top > best.value)) return;
    const Index child = children[top - bounds.begin()];
    if (is_leaf) {
      best = {child, *top};
      return;
    }
    *top = -kInfinity;
    search(child, weights, best);
  }
}

}  // namespace pinch
