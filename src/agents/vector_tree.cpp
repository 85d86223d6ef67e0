#include "agents/vector_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace pinch {
namespace {

constexpr std::size_t kWidth = NarrowRow::kColumns;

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

/// How far a value lies below the ceiling, in a unit that keeps rewards of any scale within the
/// range of floats. Finite even if both are infinite, since `std::max` passes over a NaN in second
/// place.
float relative_to(double ceiling, double value, double depth) {
  return static_cast<float>(std::max(-1e37, (value - ceiling) / depth * 0x1p20));
}

/// How many members each child of a fork takes, so that the children fit a tile and all but the
/// last are full.
std::size_t members_per_child(std::size_t members) {
  std::size_t unit = 1;
  while (unit * kWidth < members) unit *= kWidth;
  return unit;
}

std::size_t count_forks(std::size_t members) {
  if (members <= kWidth) return members > 0 ? 1 : 0;
  const std::size_t unit = members_per_child(members);
  return 1 + members / unit * count_forks(unit) + count_forks(members % unit);
}

}  // namespace

struct VectorTree::Member {
  Index node;
  const Sketch* sketch;
  double key = 0;
};

VectorTree::VectorTree(const std::vector<Node>& nodes, std::span<const Index> members,
                       const Blocks& blocks)
    : nodes_(&nodes),
      blocks_(&blocks),
      block_(nodes[members[0]].block),
      ceiling_(nodes[members[0]].values),
      tiles_(count_forks(members.size()) * ceiling_.size()) {
  std::vector<Sketch> sketches(members.size());
  std::vector<Member> sketched;
  for (const Index node : members) {
    const std::vector<double>& values = nodes[node].values;
    std::ranges::transform(ceiling_, values, ceiling_.begin(),
                           [](double top, double value) { return std::max(top, value); });
    Sketch& sketch = sketches[sketched.size()];
    if (members.size() > kWidth) sketch = sketch_of(values);
    sketched.push_back({node, &sketch});
  }
  for (const Index node : members) {
    for (Index position = 0; position < ceiling_.size(); ++position) {
      const double depth = ceiling_[position] - nodes[node].values[position];
      if (depth > depth_ && depth < kInfinity) depth_ = depth;
    }
  }
  grow(sketched);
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
Index VectorTree::grow(std::span<Member> members) {
  const std::size_t unit = members_per_child(members.size());
  const auto number = static_cast<Index>(forks_.size());
  forks_.emplace_back();
  Fork fork{.is_leaf = unit == 1};
  if (!fork.is_leaf) bisect(members, unit);
  for (std::size_t first = 0; first < members.size(); first += unit) {
    fork.children.push_back(
        fork.is_leaf ? members[first].node
                     : grow(members.subspan(first, std::min(unit, members.size() - first))));
  }
  for (Index position = 0; position < ceiling_.size(); ++position) {
    float* cell = tiles_[number * ceiling_.size() + position].cells;
    for (const Index child : fork.children) {
      *cell++ = fork.is_leaf
                    ? relative_to(ceiling_[position], (*nodes_)[child].values[position], depth_)
                    : std::ranges::max(cells(child, position));
    }
  }
  forks_[number] = std::move(fork);
  return number;
}

std::span<const float> VectorTree::cells(Index fork, Index position) const {
  return {tiles_[fork * ceiling_.size() + position].cells, forks_[fork].children.size()};
}

void VectorTree::improve(SparseView belief, Best& best, Scratch& scratch) const {
  scratch.weights.resize(belief.size());
  std::ranges::transform(belief, scratch.weights.begin(), [&](const Entry& entry) {
    return Weight{blocks_->position(block_, entry.index), static_cast<float>(entry.value)};
  });
  scratch.threshold = -HUGE_VALF;
  scratch.leaders.clear();
  search(0, scratch);
  for (const auto& [node, score] : scratch.leaders) {
    if (score <= scratch.threshold) continue;
    const double value = value_at((*nodes_)[node], belief, *blocks_, 0);
    if (value > best.value || (value == best.value && node < best.node)) best = {node, value};
  }
}

void VectorTree::search(Index fork, Scratch& scratch) const {
  const auto& [is_leaf, children] = forks_[fork];
  NarrowRow scores = column_scores(&tiles_[fork * ceiling_.size()], scratch.weights);
  for (const std::span open(scores.cells, children.size());;) {
    const float top = std::ranges::max(open);
    if (top <= scratch.threshold) return;
    const auto column = std::ranges::find(open, top) - open.begin();
    open[column] = -HUGE_VALF;
    if (is_leaf) {
      scratch.leaders.push_back({children[column], top});
      scratch.threshold = std::max(scratch.threshold, less_scan_error(top));
    } else {
      search(children[column], scratch);
    }
  }
}

}  // namespace pinch
