#include "io/models/pomdpx/factor.hpp"

#include <algorithm>
#include <utility>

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

FactorBuilder::FactorBuilder(Document& document, const Variables& variables, std::string_view name,
                             const VariableGroup& parents, const VariableGroup& outputs)
    : document_(&document), columns_(static_cast<Index>(variables.combinations(outputs))) {
  document.spend(variables.combinations(parents), document.offset(name));
  factor_ = {name, make_axes(variables, parents), make_axes(variables, outputs)};
  factor_.row_of.resize(static_cast<std::size_t>(variables.combinations(parents)));
  axes_ = factor_.parents;
  axes_.insert(axes_.end(), factor_.outputs.begin(), factor_.outputs.end());
  add_row({}, document.offset(name));
}

Index FactorBuilder::add_row(SparseView row, std::size_t offset) {
  factor_.rows.add_row(row);
  factor_.origins.push_back({static_cast<std::uint32_t>(offset), sum(row)});
  return static_cast<Index>(factor_.origins.size() - 1);
}

void FactorBuilder::assign_rows(const Pattern& pattern, Index first_row, std::size_t offset) {
  const Matches combinations{factor_.parents, pattern.data()};
  document_->spend(static_cast<double>(combinations.count()), offset);
  combinations.for_each(
      [&](Index combination, Index step) { factor_.row_of[combination] = first_row + step; });
}

void FactorBuilder::write(const Pattern& pattern, std::span<const double> numbers,
                          std::size_t offset) {
  const Matches combinations{factor_.parents, pattern.data()};
  const Matches columns{factor_.outputs, pattern.data() + parents()};
  const std::size_t width = columns.steps();
  if (columns.count() < columns_) {
    document_->spend(kPatchCost * static_cast<double>(combinations.count() * columns.count()),
                     offset);
    combinations.for_each([&](Index combination, Index step) {
      columns.for_each([&](Index column, Index at) {
        patches_.push_back({combination, column, factor_.row_of[combination],
                            static_cast<std::uint32_t>(offset), numbers[step * width + at]});
      });
    });
    return;
  }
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
  assign_rows(pattern, first_row, offset);
}

void FactorBuilder::write_identity(const Pattern& pattern, std::size_t offset) {
  document_->spend(kPatchCost * columns_, offset);
  const auto first_row = static_cast<Index>(factor_.origins.size());
  for (Index column = 0; column < columns_; ++column) {
    const Entry stays{column, 1};
    add_row({&stays, 1}, offset);
  }
  assign_rows(pattern, first_row, offset);
}

void FactorBuilder::apply_patches() {
  std::erase_if(patches_,
                [&](const Patch& patch) { return factor_.row_of[patch.combination] != patch.row; });
  std::ranges::stable_sort(
      patches_, {}, [](const Patch& patch) { return std::pair(patch.combination, patch.column); });
  for (auto patch = patches_.begin(); patch != patches_.end();) {
    const Index combination = patch->combination;
    const SparseView base = factor_.rows.row(patch->row);
    document_->spend(static_cast<double>(base.size()), patch->offset);
    auto kept = base.begin();
    std::uint32_t offset = 0;
    scratch_.clear();
    for (; patch != patches_.end() && patch->combination == combination; ++patch) {
      while (kept != base.end() && kept->index <= patch->column) scratch_.push_back(*kept++);
      if (!scratch_.empty() && scratch_.back().index == patch->column) scratch_.pop_back();
      if (patch->value != 0) scratch_.push_back({patch->column, patch->value});
      offset = std::max(offset, patch->offset);
    }
    scratch_.insert(scratch_.end(), kept, base.end());
    factor_.row_of[combination] = add_row(scratch_, offset);
  }
}

Factor FactorBuilder::finish(Renormalizer& renormalizer) {
  apply_patches();
  if (is_reward()) return std::move(factor_);
  std::vector<bool> used(factor_.origins.size());
  for (const Index row : factor_.row_of) used[row] = true;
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
