#include "agents/learning/sequence_tree.hpp"

#include <queue>
#include <utility>

#include "agents/learning/symbol_groups.hpp"

namespace pinch {
namespace {

struct Candidate {
  std::span<Index> moments;
  Index depth;
  Index parent;
  Index symbol;

  bool operator<(const Candidate& other) const { return moments.size() < other.moments.size(); }
};

}  // namespace

SequenceTree::SequenceTree(std::vector<Index> moments, Symbols symbols, std::size_t most,
                           std::size_t least)
    : symbols_(std::move(symbols)) {
  SymbolGroups<Index> groups;
  std::priority_queue<Candidate> queue;
  for (queue.push({moments, 0, kNone, kNone}); !queue.empty() && size() < most;) {
    const Candidate taken = queue.top();
    queue.pop();
    const Index node = size();
    children_.emplace_back();
    if (taken.parent != kNone) children_[taken.parent].push_back({taken.symbol, node});
    const auto next = [&](Index moment) { return symbols_(moment, taken.depth); };
    for (const auto& [symbol, part] : groups.split(taken.moments, next)) {
      if (part.size() >= least) queue.push({part, taken.depth + 1, node, symbol});
    }
  }
}

void SequenceTree::find_path(Index moment, std::vector<Index>& path) const {
  path.assign(1, 0);
  while (!children_[path.back()].empty()) {
    const std::vector<Child>& children = children_[path.back()];
    const Index symbol = symbols_(moment, static_cast<Index>(path.size() - 1));
    const auto child = std::ranges::find(children, symbol, &Child::symbol);
    if (child == children.end()) return;
    path.push_back(child->node);
  }
}

}  // namespace pinch
