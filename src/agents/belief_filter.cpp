#include "agents/belief_filter.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// Rounds to twelve digits, so that a belief reached in two ways is bit for bit the same and can be
/// remembered. The floor keeps an ever less likely state possible, and clear of slow denormals.
double tidied(double mass) {
  constexpr std::uint64_t kDropped = (1 << 13) - 1;
  const auto bits = std::bit_cast<std::uint64_t>(std::max(mass, 1e-150));
  return std::bit_cast<double>((bits + kDropped / 2) & ~kDropped);
}

}  // namespace

void BeliefFilter::update(SparseView from, Index step, Index action, Index observation) {
  const Successor next = updater_.at(step).successor(from, action, observation);
  if (next.probability == 0) throw InputError("an observation was made that the belief rules out");
  reset(next.belief, step + 1);
  for (Entry& entry : belief_) entry.value = tidied(entry.value);
}

}  // namespace pinch
