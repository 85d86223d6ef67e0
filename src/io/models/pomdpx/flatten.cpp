#include "io/models/pomdpx/flatten.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "io/models/pomdpx/reward_tables.hpp"
#include "model/forbidden.hpp"

namespace pinch::pomdpx {
namespace {

/// A value for every variable.
class Assignment {
 public:
  explicit Assignment(const Variables& variables)
      : values(variables.count()), variables_(&variables) {}

  /// Runs through the combinations of a group in the order of their flat index. `visit` gets the
  /// first position in the group whose value has changed.
  template <typename Visit>
  void for_each(const VariableGroup& group, const Visit& visit) {
    for (const Index number : group) values[number] = 0;
    for (std::size_t changed = 0;; --changed) {
      visit(changed);
      for (changed = group.size(); changed > 0; --changed) {
        const Index number = group[changed - 1];
        if (++values[number] < (*variables_)[number].size) break;
        values[number] = 0;
      }
      if (changed == 0) return;
    }
  }

  std::vector<Index> values;

 private:
  const Variables* variables_;
};

/// The product of the factors that give the variables of one role, for each combination of some
/// given variables in turn. Neighbouring combinations differ in few of those, so the product of the
/// first factors is kept from call to call; `changed` is as `Assignment::for_each` gives it.
class Joint {
 public:
  Joint(Document& document, const Variables& variables, const std::vector<Factor>& factors,
        Role role, const VariableGroup& given, Assignment& assignment)
      : document_(document),
        variables_(variables),
        factors_(factors),
        role_(role),
        assignment_(assignment),
        first_stale_(given.size() + 1, factors.size()),
        sizes_(factors.size() + 1),
        products_(factors.size() + 1) {
    for (std::size_t level = 0; level < factors.size(); ++level) {
      if (has_parent(variables, factors[level], role)) chained_ = level;
      for (const Axis& parent : factors[level].parents) {
        const auto position = std::ranges::find(given, parent.variable) - given.begin();
        for (auto changed = position; position < std::ssize(given) && changed > 0; --changed) {
          first_stale_[changed] = std::min(first_stale_[changed], level);
        }
      }
    }
    first_stale_[0] = 0;
    products_[0] = {{0, 1}};
  }

  /// The number of entries for the current values, which is charged to the document.
  std::size_t count(std::size_t changed, std::size_t level = 0) {
    if (level < chained_) {
      std::size_t entries = 0;
      for (const Entry& outcome : checked_row(factors_[level])) {
        assign(factors_[level], outcome.index);
        entries += count(changed, level + 1);
      }
      return entries;
    }
    for (level = chained_ > 0 ? chained_ : first_stale_[changed]; level < factors_.size();
         ++level) {
      const std::size_t width = checked_row(factors_[level]).size();
      Size& size = sizes_[level + 1] = sizes_[level];
      size.entries *= width;
      if (width >= size.widest) {
        size = {size.entries, width, document_.offset(factors_[level].name)};
      }
    }
    const Size& size = sizes_.back();
    document_.spend(static_cast<double>(std::max<std::size_t>(size.entries, 1)), size.offset);
    return size.entries;
  }

  /// The distribution for the current values, with `first` added to each index.
  SparseView row(std::size_t changed, Index first = 0) {
    for (std::size_t level = first_stale_[changed]; level < factors_.size(); ++level) {
      multiply(level);
    }
    row_.assign(products_.back().begin(), products_.back().end());
    for (Entry& entry : row_) entry.index += first;
    if (!std::ranges::is_sorted(row_, {}, &Entry::index)) {
      std::ranges::sort(row_, {}, &Entry::index);
    }
    return row_;
  }

 private:
  /// Of a product of factors. The one with the widest row is blamed if that is too large.
  struct Size {
    std::size_t entries = 1;
    std::size_t widest = 0;
    std::size_t offset = 0;
  };

  SparseView checked_row(const Factor& factor) {
    const Index number = factor.row_at(assignment_.values);
    const SparseView outcomes = factor.rows.row(number);
    if (outcomes.empty() && reported_.emplace(&factor, number).second) {
      report_row(document_, variables_, factor, assignment_.values);
    }
    return outcomes;
  }

  /// Sets the factor's outputs, and returns their share of the flat index.
  Index assign(const Factor& factor, Index column) {
    Index flat = 0;
    for (const Axis& axis : factor.outputs) {
      const Index value = factor.outputs.size() == 1 ? column : column / axis.stride % axis.size;
      assignment_.values[axis.variable] = value;
      flat += value * variables_[axis.variable].stride;
    }
    return flat;
  }

  void multiply(std::size_t level) {
    const Factor& factor = factors_[level];
    SparseVector& product = products_[level + 1];
    product.clear();
    for (const auto& [flat, chance] : products_[level]) {
      if (chained_ > 0) decode_parents(variables_, factor, role_, flat, assignment_.values);
      for (const auto& [column, share] : factor.rows.row(factor.row_at(assignment_.values))) {
        if (chance * share != 0) product.push_back({flat + assign(factor, column), chance * share});
      }
    }
  }

  Document& document_;
  const Variables& variables_;
  const std::vector<Factor>& factors_;
  Role role_;
  Assignment& assignment_;
  /// By `changed`: the first level that depends on that position or a later one.
  std::vector<std::size_t> first_stale_;
  /// By level, of the factors before it.
  std::vector<Size> sizes_;
  std::vector<SparseVector> products_;
  std::size_t chained_ = 0;  ///< From this level on, no factor's outputs matter to a later one.
  std::set<std::pair<const Factor*, Index>> reported_;
  SparseVector row_;
};

class Flattener {
 public:
  Flattener(Document& document, const Variables& variables, Factors& factors)
      : document_(document), variables_(variables), factors_(factors), assignment_(variables) {}

  ModelData run() {
    const VariableGroup before = row_variables(Role::kPrevious);
    const VariableGroup after = row_variables(Role::kCurrent);
    // Counting the entries takes long, and each row has at least two.
    require_memory(variables_.combinations(before), 2 * variables_.combinations(before));
    Joint start(document_, variables_, factors_.start, Role::kPrevious, {}, assignment_);
    Joint transitions(document_, variables_, factors_.transitions, Role::kCurrent, before,
                      assignment_);
    Joint emissions(document_, variables_, factors_.emissions, Role::kObservation, after,
                    assignment_);
    std::size_t transition_entries = 0;
    std::size_t emission_entries = 0;
    start.count(0);
    assignment_.for_each(
        before, [&](std::size_t changed) { transition_entries += transitions.count(changed); });
    assignment_.for_each(
        after, [&](std::size_t changed) { emission_entries += emissions.count(changed); });
    document_.diagnostics().throw_errors();

    name_items();
    const std::size_t rows = std::size_t{data_.actions.size()} * data_.states.size();
    require_memory(static_cast<double>(rows),
                   static_cast<double>(transition_entries + emission_entries));
    const SparseView first = start.row(0);
    data_.start.assign(first.begin(), first.end());
    data_.transitions.reserve(rows, transition_entries);
    data_.emissions.reserve(rows, emission_entries);
    data_.rewards.reserve(rows);
    const Index hidden = data_.states.size() / data_.visible_values;
    const Index sensed = data_.observations.size() / data_.visible_values;
    assignment_.for_each(after, [&](std::size_t changed) {
      const Index reached = static_cast<Index>(data_.emissions.rows()) % data_.states.size();
      data_.emissions.add_row(emissions.row(changed, reached / hidden * sensed));
    });
    RewardTables rewards(document_, variables_, std::move(factors_.rewards));
    assignment_.for_each(before, [&](std::size_t changed) {
      data_.transitions.add_row(transitions.row(changed));
      rewards.add_row(assignment_.values, data_);
    });
    data_.outcome_rewards = std::move(rewards).outcome_rewards();
    mark_forbidden_actions(data_);
    return std::move(data_);
  }

 private:
  /// The action and the state in one slice, whose combinations are the rows of the flat model.
  VariableGroup row_variables(Role slice) const {
    VariableGroup group = variables_.group(Role::kAction);
    std::ranges::copy(variables_.group(slice), std::back_inserter(group));
    return group;
  }

  void name_items() {
    data_.visible_values = static_cast<Index>(variables_.combinations(variables_.visible()));
    data_.states = variables_.names(variables_.group(Role::kCurrent));
    data_.actions = variables_.names(variables_.group(Role::kAction));
    data_.observations = variables_.names(variables_.seen());
  }

  Document& document_;
  const Variables& variables_;
  Factors& factors_;
  Assignment assignment_;
  ModelData data_;
};

}  // namespace

ModelData flatten(Document& document, const Variables& variables, Factors factors) {
  return Flattener(document, variables, factors).run();
}

}  // namespace pinch::pomdpx
