#include "model/reachability.hpp"

namespace pinch {

std::vector<bool> can_reach(std::vector<bool> marked, const Predecessors& predecessors) {
  std::vector<Index> pending;
  for (Index vertex = 0; vertex < marked.size(); ++vertex) {
    if (marked[vertex]) pending.push_back(vertex);
  }
  while (!pending.empty()) {
    const Index vertex = pending.back();
    pending.pop_back();
    for (const Index earlier : predecessors[vertex]) {
      if (!marked[earlier]) pending.push_back(earlier);
      marked[earlier] = true;
    }
  }
  return marked;
}

}  // namespace pinch
