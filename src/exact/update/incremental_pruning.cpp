#include <algorithm>
#include <array>

#include "exact/pruning/prune.hpp"
#include "exact/update/algorithms.hpp"

namespace pinch {
namespace {

CrossSums plain_pairs(std::span<const Vectors, 2> sets, std::span<const SparseMatrix, 2> witnesses,
                      double epsilon, EffortBudget& effort) {
  SparseMatrix hints = witnesses[0];
  for (std::size_t row = 0; row < witnesses[1].rows(); ++row) hints.add_row(witnesses[1].row(row));
  const CrossSums all = all_sums(sets, effort);
  Pruned pruned = prune(add_up(sets, all, effort), hints, epsilon, effort);
  CrossSums sums{.witnesses = std::move(pruned.witnesses), .loss = pruned.loss};
  for (const std::size_t sum : pruned.kept) {
    sums.choices.insert(sums.choices.end(), {all.choices[2 * sum], all.choices[2 * sum + 1]});
  }
  return sums;
}

}  // namespace

CrossSums incremental_pruning(const Projections& action, IncrementalVariant variant, double epsilon,
                              EffortBudget& effort) {
  if (variant == IncrementalVariant::kGeneralized) {
    return useful_sums(action.sets, action.witnesses, epsilon, effort);
  }
  const std::size_t width = action.sets.size();
  std::array<Vectors, 2> sets{action.sets[0]};
  std::array<SparseMatrix, 2> witnesses{action.witnesses[0]};
  CrossSums total{.choices = std::vector<Index>(sets[0].size() * width)};
  for (Index sum = 0; sum < sets[0].size(); ++sum) total.choices[sum * width] = sum;

  for (std::size_t next = 1; next < width; ++next) {
    if (action.sets[next].size() == 1) continue;
    sets[1] = action.sets[next];
    witnesses[1] = action.witnesses[next];
    CrossSums pairs = variant == IncrementalVariant::kPlain
                          ? plain_pairs(sets, witnesses, epsilon, effort)
                          : useful_sums(sets, witnesses, epsilon, effort);
    effort.make_room(static_cast<double>(pairs.size() * width));
    std::vector<Index> choices(pairs.size() * width);
    for (std::size_t sum = 0; sum < pairs.size(); ++sum) {
      std::copy_n(&total.choices[pairs.choices[2 * sum] * width], width, &choices[sum * width]);
      choices[sum * width + next] = pairs.choices[2 * sum + 1];
    }
    total.choices = std::move(choices);
    total.loss += pairs.loss;
    sets[0] = add_up(sets, pairs, effort);
    witnesses[0] = std::move(pairs.witnesses);
  }
  total.witnesses = std::move(witnesses[0]);
  return total;
}

}  // namespace pinch
