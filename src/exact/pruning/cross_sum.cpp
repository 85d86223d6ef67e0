#include "exact/pruning/cross_sum.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "exact/pruning/filter.hpp"

namespace pinch {
namespace {

/// A region in which one member of each set so far is best.
struct SumRegion {
  Index parent;
  Index choice;
  /// The cells that share out the parent's region, this one among them.
  Index first_sibling;
  Index siblings;
};

/// The cells that one set makes.
struct Level {
  Index set;
  DoubleTiles vectors;
  std::vector<SumRegion> cells;
};

struct Division {
  std::vector<SumRegion> cells;
  SparseMatrix witnesses;
  double loss = 0;

  void append(const Division& other) {
    const auto offset = static_cast<Index>(cells.size());
    for (std::size_t index = 0; index < other.cells.size(); ++index) {
      cells.push_back(other.cells[index]);
      cells.back().first_sibling += offset;
      witnesses.add_row(other.witnesses.row(index));
    }
    loss = std::max(loss, other.loss);
  }
};

/// Divides cells of the last level by a further set.
class Divider {
 public:
  Divider(const std::vector<Level>& levels, const DoubleTiles& next, double epsilon,
          EffortBudget& effort)
      : levels_(&levels),
        candidates_(next.size()),
        filter_(next, epsilon, effort),
        path_(levels.size(), kNone),
        walls_before_(levels.size()),
        chosen_(next.length()) {}

  void divide(Index cell, SparseView witness, Division& out) {
    filter_.rewind(0);
    enter(cell);
    filter_.offer(filter_.leader(witness), witness);
    filter_.decide(0, candidates_);
    const auto first = static_cast<Index>(out.cells.size());
    for (Index rank = 0; rank < filter_.winners(); ++rank) {
      out.cells.push_back({cell, filter_.winner(rank), first, filter_.winners()});
      out.witnesses.add_row(filter_.witness(rank));
    }
    out.loss = std::max(out.loss, filter_.loss());
  }

  void settle() { filter_.settle(); }

 private:
  /// Cells come in order, so most of the last one's walls can stay.
  void enter(Index cell) {
    std::size_t depth = path_.size();
    for (; depth > 0 && path_[depth - 1] != cell; --depth) {
      path_[depth - 1] = cell;
      cell = (*levels_)[depth - 1].cells[cell].parent;
    }
    BeliefRegion& region = filter_.region();
    if (depth < path_.size()) region.truncate(walls_before_[depth]);
    for (; depth < path_.size(); ++depth) {
      walls_before_[depth] = region.walls().size();
      const Level& level = (*levels_)[depth];
      const SumRegion& own = level.cells[path_[depth]];
      level.vectors.get(own.choice, chosen_);
      if (depth == 0) {
        region.prefer(chosen_, level.vectors);
        continue;
      }
      others_.clear();
      for (const SumRegion& sibling :
           std::span(level.cells).subspan(own.first_sibling, own.siblings)) {
        if (&sibling != &own) others_.push_back(sibling.choice);
      }
      region.prefer(chosen_, level.vectors, others_);
    }
  }

  const std::vector<Level>* levels_;
  Index candidates_;
  LarkFilter filter_;
  std::vector<Index> path_;
  std::vector<Index> walls_before_;
  std::vector<double> chosen_;
  std::vector<Index> others_;
};

Division divide_all(const std::vector<Level>& levels, const SparseMatrix& witnesses,
                    const DoubleTiles& next, double epsilon, EffortBudget& effort) {
  const std::size_t cells = witnesses.rows();
  const std::size_t per_job = 1 + 128 / next.size();
  std::vector<Division> parts((cells + per_job - 1) / per_job);
  PerThread<Divider> dividers([&] { return Divider(levels, next, epsilon, effort); });
  parallel_for(parts.size(), parts.size() <= 4 ? 4 : 1, [&](std::size_t job) {
    Divider& divider = dividers.local();
    for (std::size_t cell = job * per_job; cell < std::min(cells, (job + 1) * per_job); ++cell) {
      divider.divide(static_cast<Index>(cell), witnesses.row(cell), parts[job]);
    }
    divider.settle();
  });
  std::size_t found = 0;
  std::size_t entries = 0;
  for (const Division& part : parts) {
    found += part.cells.size();
    entries += part.witnesses.nonzeros();
  }
  effort.make_room(3.0 * static_cast<double>(found + entries));
  Division all;
  all.cells.reserve(found);
  all.witnesses.reserve(found, entries);
  for (const Division& part : parts) {
    effort.spend(part.witnesses.nonzeros() * EffortBudget::kScalar);
    all.append(part);
  }
  return all;
}

Division undivided(const SparseMatrix& witnesses, const VaryingStates& states) {
  Division division;
  const auto count = static_cast<Index>(witnesses.rows());
  SparseVector belief;
  for (Index choice = 0; choice < count; ++choice) {
    division.cells.push_back({kNone, choice, 0, count});
    states.restrict(witnesses.row(choice), belief);
    if (belief.empty()) belief.push_back({0, 1});
    division.witnesses.add_row(belief);
  }
  return division;
}

}  // namespace

void add_choices(std::span<const Vectors> sets, const Index* choices, std::span<double> total) {
  for (const Vectors& set : sets) {
    const double* term = set[*choices++].data();
    for (double& value : total) value += *term++;
  }
}

void add_up(std::span<const Vectors> sets, const CrossSums& sums, std::span<const double> base,
            Vectors& totals, EffortBudget& effort) {
  for (std::size_t sum = 0; sum < sums.size(); ++sum) {
    totals.add(base);
    add_choices(sets, &sums.choices[sum * sets.size()], totals[totals.size() - 1]);
    if (sum % 64 == 63) effort.spend(64 * EffortBudget::kScalar * sets.size() * base.size());
  }
}

Vectors add_up(std::span<const Vectors> sets, const CrossSums& sums, EffortBudget& effort) {
  Vectors totals(sets.front().length());
  effort.make_room(static_cast<double>(sums.size()) * totals.length());
  totals.reserve(sums.size());
  add_up(sets, sums, std::vector<double>(totals.length()), totals, effort);
  return totals;
}

CrossSums all_sums(std::span<const Vectors> sets, EffortBudget& effort) {
  double count = 1;
  for (const Vectors& set : sets) count *= set.size();
  // The sums will be added up and laid out in tiles, which is what takes the room.
  effort.make_room(count < kNone
                       ? count * (static_cast<double>(sets.size()) + 2.0 * sets.front().length())
                       : kInfinity);
  CrossSums sums;
  sums.choices.reserve(static_cast<std::size_t>(count) * sets.size());
  sums.witnesses.reserve(static_cast<std::size_t>(count), 0);
  std::vector<Index> choices(sets.size());
  for (std::size_t set = 0; set < sets.size();) {
    sums.choices.insert(sums.choices.end(), choices.begin(), choices.end());
    sums.witnesses.add_row({});
    if (sums.size() % 1024 == 0) effort.spend(1024 * EffortBudget::kScalar * sets.size());
    for (set = 0; set < sets.size() && ++choices[set] == sets[set].size(); ++set) choices[set] = 0;
  }
  return sums;
}

CrossSums useful_sums(std::span<const Vectors> sets, std::span<const SparseMatrix> witnesses,
                      double epsilon, EffortBudget& effort) {
  std::vector<Index> order(sets.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index left, Index right) { return sets[left].size() > sets[right].size(); });
  const VaryingStates states(sets, effort);

  CrossSums sums;
  std::vector<Level> levels;
  Division division;
  for (const Index set : order) {
    if (!levels.empty() && sets[set].size() == 1) break;
    DoubleTiles vectors = states.restrict(sets[set], effort);
    division = levels.empty() ? undivided(witnesses[set], states)
                              : divide_all(levels, division.witnesses, vectors, epsilon, effort);
    sums.loss += division.loss;
    levels.push_back({set, std::move(vectors), std::move(division.cells)});
  }

  sums.witnesses = states.expand(division.witnesses);
  effort.make_room(static_cast<double>(sums.size() * sets.size()));
  sums.choices.resize(sums.size() * sets.size());
  for (Index sum = 0; sum < sums.size(); ++sum) {
    Index cell = sum;
    for (std::size_t depth = levels.size(); depth > 0; --depth) {
      const Level& level = levels[depth - 1];
      sums.choices[sum * sets.size() + level.set] = level.cells[cell].choice;
      cell = level.cells[cell].parent;
    }
  }
  return sums;
}

}  // namespace pinch
