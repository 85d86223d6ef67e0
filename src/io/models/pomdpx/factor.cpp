#include "io/models/pomdpx/factor.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

namespace pinch::pomdpx {
namespace {

/// What a patch or a row of its own counts as against the limit, where an entry is one.
constexpr double kPatchCost = 4;

std::vector<Axis> make_axes(const Variables& variables, const VariableGroup& group) {
  std::vector<Axis> axes(group.size());
  Index stride = 1;
  for (std::size_t at = group.size(); at-- > 0;) {
    axes[at] = {group[at], variables[group[at]].size, stride};
    stride *= axes[at].size;
  }
  return axes;
}

/// The combinations of some axes that a pattern covers.
struct Matches {
  std::span<const Axis> axes;
  const Index* pattern;

  /// The product of the sizes of the axes whose mark in the pattern lies in a range.
  std::size_t product(Index least, Index most) const {
    std::size_t count = 1;
    for (std::size_t at = 0; at < axes.size(); ++at) {
      if (pattern[at] >= least && pattern[at] <= most) count *= axes[at].size;
    }
    return count;
  }
  std::size_t count() const { return product(kEach, kEvery); }
  std::size_t steps() const { return product(kEach, kEach); }

  /// Calls `visit(combination, step)` in ascending order; `step` numbers the `kEach` values.
  template <typename Visit>
  void for_each(const Visit& visit, std::size_t at = 0, Index combination = 0,
                Index step = 0) const {
    for (; at < axes.size() && pattern[at] < kEach; ++at) {
      combination += pattern[at] * axes[at].stride;
    }
    if (at == axes.size()) return visit(combination, step);
    const bool each = pattern[at] == kEach;
    for (Index value = 0; value < axes[at].size; ++value) {
      for_each(visit, at + 1, combination + value * axes[at].stride,
               each ? step * axes[at].size + value : step);
    }
  }
};

}  // namespace

void report_row(const Document& document, const Variables& variables, const Factor& factor,
                const std::vector<Index>& values) {
  std::string given;
  for (const Axis& axis : factor.parents) {
    const Variable& parent = variables[axis.variable];
    given += fmt::format("{} {} = {}", given.empty() ? " given" : ",", printable(parent.name),
                         quote(parent.value_name(values[axis.variable])));
  }
  const Index row = factor.row_at(values);
  const RowOrigin& origin = factor.origins[row];
  document.diagnostics().error(
      origin.offset,
      row == 0 ? fmt::format("missing row: {} has no probabilities{}", quote(factor.name), given)
               : fmt::format("the row of {}{}, last set here, sums to {:.7g}, not 1",
                             quote(factor.name), given, origin.sum));
}

FactorBuilder::FactorBuilder(Document& document, const Variables& variables, std::string_view name,
                             const VariableGroup& parents, const VariableGroup& outputs)
    : document_(&document) {
  document.spend(variables.combinations(outputs), document.offset(name));
  columns_ = static_cast<Index>(variables.combinations(outputs));
  factor_ = {name, make_axes(variables, parents), make_axes(variables, outputs)};
  axes_ = factor_.parents;
  axes_.insert(axes_.end(), factor_.outputs.begin(), factor_.outputs.end());
  add_row({}, document.offset(name));
}

Index FactorBuilder::add_row(SparseView row, std::size_t offset) {
  factor_.rows.add_row(row);
  factor_.origins.push_back({static_cast<std::uint32_t>(offset), sum(row)});
  return static_cast<Index>(factor_.origins.size() - 1);
}

void FactorBuilder::apply(Write write) {
  write.step_weights.resize(parents());
  std::size_t named = 0;
  Index weight = 1;
  for (std::size_t at = parents(); at-- > 0;) {
    if (write.pattern[at] != kEvery) ++named;
    if (write.pattern[at] == kEach) write.step_weights[at] = weight;
    if (write.pattern[at] == kEach) weight *= axes_[at].size;
  }
  apply_below(0, write, named, 0);
}

/// `untested` counts the parents that the write names and the path has not yet tested.
void FactorBuilder::apply_below(Index place, Write& write, std::size_t untested, Index step) {
  std::vector<Index>& cells = factor_.tree.cells;
  if (untested == 0 && write.first_row != kNone) {
    cells[place] = RowTree::kLeaf + write.first_row + step;
    return;
  }
  if (cells[place] >= RowTree::kLeaf && untested == 0) {
    cells[place] = patched(cells[place], write, step);
    return;
  }
  if (cells[place] >= RowTree::kLeaf) split(place, write);
  const Index test = cells[place];
  const Index at = cells[test];
  const Index mark = std::exchange(write.pattern[at], kEvery);
  if (mark < kEach) {
    apply_below(test + 1 + mark, write, untested - 1, step);
  } else {
    document_->spend(axes_[at].size, write.offset);
    for (Index value = 0; value < axes_[at].size; ++value) {
      apply_below(test + 1 + value, write, mark == kEach ? untested - 1 : untested,
                  step + value * write.step_weights[at]);
    }
  }
  write.pattern[at] = mark;
}

/// Turns a leaf into a test of the first parent that the write still names.
void FactorBuilder::split(Index place, const Write& write) {
  Index at = 0;
  while (write.pattern[at] == kEvery) ++at;
  document_->spend(axes_[at].size + 1, write.offset);
  std::vector<Index>& cells = factor_.tree.cells;
  const Index leaf = std::exchange(cells[place], static_cast<Index>(cells.size()));
  cells.push_back(at);
  cells.insert(cells.end(), axes_[at].size, leaf);
}

Index FactorBuilder::patched(Index leaf, const Write& write, Index step) {
  const Matches columns{factor_.outputs, write.pattern.data() + parents()};
  const std::span<const double> numbers = write.numbers.subspan(step * columns.steps());
  document_->spend(kPatchCost * static_cast<double>(columns.count()), write.offset);
  columns.for_each([&](Index column, Index at) {
    patches_.push_back({leaf, column, static_cast<std::uint32_t>(write.offset), numbers[at]});
    leaf = kPatched + static_cast<Index>(patches_.size() - 1);
  });
  return leaf;
}

void FactorBuilder::write(const Pattern& pattern, std::span<const double> numbers,
                          std::size_t offset) {
  const Matches columns{factor_.outputs, pattern.data() + parents()};
  const std::size_t width = columns.steps();
  if (columns.count() < columns_) return apply({pattern, offset, kNone, numbers});
  const auto first_row = static_cast<Index>(factor_.origins.size());
  for (std::size_t begin = 0; begin < numbers.size(); begin += width) {
    scratch_.clear();
    if (width > 1 || numbers[begin] != 0) {
      document_->spend(columns_, offset);
      columns.for_each([&](Index column, Index at) {
        if (numbers[begin + at] != 0) scratch_.push_back({column, numbers[begin + at]});
      });
    }
    add_row(scratch_, offset);
  }
  apply({pattern, offset, first_row});
}

void FactorBuilder::write_identity(const Pattern& pattern, std::size_t offset) {
  document_->spend(kPatchCost * columns_, offset);
  const auto first_row = static_cast<Index>(factor_.origins.size());
  for (Index column = 0; column < columns_; ++column) {
    const Entry stays{column, 1};
    add_row({&stays, 1}, offset);
  }
  apply({pattern, offset, first_row});
}

Index FactorBuilder::add_patched_row(Index leaf) {
  const std::size_t offset = patches_[leaf - kPatched].offset;
  scratch_.clear();
  for (; leaf >= kPatched; leaf = patches_[leaf - kPatched].leaf) {
    scratch_.push_back({patches_[leaf - kPatched].column, patches_[leaf - kPatched].value});
  }
  std::ranges::copy(factor_.rows.row(leaf - RowTree::kLeaf), std::back_inserter(scratch_));
  document_->spend(static_cast<double>(scratch_.size()), offset);
  // The newest write to each column comes first, and is the one that stays.
  std::ranges::stable_sort(scratch_, {}, &Entry::index);
  scratch_.erase(std::ranges::unique(scratch_, {}, &Entry::index).begin(), scratch_.end());
  std::erase_if(scratch_, [](const Entry& entry) { return entry.value == 0; });
  return add_row(scratch_, offset);
}

/// Gives the patched leaves rows of their own, and marks the rows that the tree leads to.
void FactorBuilder::settle(Index place, std::vector<Index>& patched_rows, std::vector<bool>& used) {
  std::vector<Index>& cells = factor_.tree.cells;
  Index& cell = cells[place];
  if (cell < RowTree::kLeaf) {
    for (Index value = 0; value < axes_[cells[cell]].size; ++value) {
      settle(cell + 1 + value, patched_rows, used);
    }
    return;
  }
  if (cell >= kPatched) {
    Index& row = patched_rows[cell - kPatched];
    if (row == kNone) row = add_patched_row(cell);
    cell = RowTree::kLeaf + row;
  }
  used.resize(factor_.origins.size());
  used[cell - RowTree::kLeaf] = true;
}

Factor FactorBuilder::finish(Renormalizer& renormalizer) {
  if (is_reward()) return std::move(factor_);
  std::vector<Index> patched_rows(patches_.size(), kNone);
  std::vector<bool> used;
  settle(0, patched_rows, used);
  SparseMatrix fixed;
  for (Index row = 0; row < used.size(); ++row) {
    const SparseView written = used[row] ? factor_.rows.row(row) : SparseView();
    scratch_.assign(written.begin(), written.end());
    if (!renormalizer.fix(scratch_, factor_.origins[row].offset)) scratch_.clear();
    fixed.add_row(scratch_);
  }
  factor_.rows = std::move(fixed);
  return std::move(factor_);
}

}  // namespace pinch::pomdpx
