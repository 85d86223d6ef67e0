#include "pinch/model_arrays.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "io/models/values.hpp"
#include "io/text/limits.hpp"
#include "io/text/words.hpp"
#include "model/belief.hpp"
#include "model/forbidden.hpp"

namespace pinch {
namespace {

using Dense = std::span<const double>;

void check_names(const Names& names, std::string_view array) {
  if (names.size() == 0) throw InputError(fmt::format("{}: there must be at least one", array));
  std::set<std::string> seen;
  for (Index index = 0; names.named() && index < names.size(); ++index) {
    const std::string name = names[index];
    if (name.empty()) throw InputError(fmt::format("{}[{}]: the name is empty", array, index));
    if (seen.insert(name).second) continue;
    throw InputError(fmt::format("{}[{}]: the name {} is taken", array, index, quote(name)));
  }
}

void check_size(std::string_view array, std::size_t size, std::size_t wanted,
                std::string_view why) {
  if (size == wanted) return;
  throw InputError(
      fmt::format("{} has {}, but needs {}: {}", array, counted(size, "number"), wanted, why));
}

/// Checks an array of distributions while it copies them.
class DistributionReader {
 public:
  /// Without `actions`, the array is a single distribution. The rows marked in `spare` may be
  /// empty.
  DistributionReader(std::string_view array, std::optional<Index> actions, Index states,
                     Index columns, std::vector<bool> spare = {})
      : array_(array),
        spare_(std::move(spare)),
        states_(states),
        columns_(columns),
        single_(!actions),
        rows_(actions ? std::size_t{*actions} * states : 1) {}

  SparseMatrix operator()(Dense dense) {
    check_size(array_, dense.size(), rows_ * columns_,
               single_
                   ? "one for each state"
                   : fmt::format("its shape is {} x {} x {}", rows_ / states_, states_, columns_));
    reserve(dense.size() - std::ranges::count(dense, 0.0));
    for (std::size_t row = 0; row < rows_; ++row) {
      entries_.clear();
      for (Index column = 0; column < columns_; ++column) {
        const double chance = probability(dense[row * columns_ + column], row, column);
        if (chance > 0) entries_.push_back({column, chance});
      }
      if (!add_row()) refuse_sum(row, looks_transposed(dense, row));
    }
    return std::move(matrix_);
  }

  SparseMatrix operator()(const CompressedRows& sparse) {
    check_offsets(sparse);
    reserve(sparse.values.size());
    SparseAccumulator sums(columns_);
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::int64_t place = sparse.offsets[row]; place < sparse.offsets[row + 1]; ++place) {
        const std::int64_t column = sparse.columns[place];
        if (column < 0 || column >= columns_) {
          throw InputError(fmt::format("{}.columns[{}] must be from 0 to {}, not {}", array_, place,
                                       columns_ - 1, column));
        }
        sums.add(static_cast<Index>(column), probability(sparse.values[place], row, column));
      }
      sums.drain(entries_);
      if (!add_row()) refuse_sum(row, false);
    }
    return std::move(matrix_);
  }

 private:
  void check_offsets(const CompressedRows& sparse) const {
    const auto& [offsets, columns, values] = sparse;
    check_size(fmt::format("{}.offsets", array_), offsets.size(), rows_ + 1,
               "one for each action and state, and one more");
    check_size(fmt::format("{}.columns", array_), columns.size(), values.size(),
               "one for each value");
    auto place = static_cast<std::size_t>(std::ranges::is_sorted_until(offsets) - offsets.begin());
    if (place > rows_ && offsets.back() != std::ssize(values)) place = rows_;
    if (offsets.front() != 0) place = 0;
    if (place > rows_) return;
    throw InputError(fmt::format("{}.offsets[{}] is {}, but the offsets must rise from 0 to {}",
                                 array_, place, offsets[place], values.size()));
  }

  void reserve(std::size_t entries) {
    require_within_limits(static_cast<double>(rows_), static_cast<double>(entries));
    require_memory(static_cast<double>(rows_), static_cast<double>(entries));
    matrix_.reserve(rows_, entries);
  }

  double probability(double value, std::size_t row, std::int64_t column) const {
    if (value >= 0 && value <= 1) return value;
    const std::string fault = probability_fault(value);
    if (fault.empty()) return as_probability(value);
    throw InputError(fmt::format("{}[{}]: {}", name_of(row), column, fault));
  }

  bool add_row() {
    const bool spared = entries_.empty() && !spare_.empty() && spare_[matrix_.rows()];
    if (!spared && !Renormalizer().fix(entries_, 0)) return false;
    matrix_.add_row(entries_);
    return true;
  }

  /// Whether the matrix of this row's action would do with its two axes the other way round.
  bool looks_transposed(Dense dense, std::size_t row) const {
    if (single_) return false;
    const Dense matrix =
        dense.subspan(row / states_ * states_ * columns_, std::size_t{states_} * columns_);
    std::vector<double> totals(states_);
    for (std::size_t place = 0; place < matrix.size(); ++place)
      totals[place % states_] += matrix[place];
    return std::ranges::all_of(totals, sums_to_one);
  }

  [[noreturn]] void refuse_sum(std::size_t row, bool transposed) const {
    throw InputError(fmt::format("{} sums to {:.7g}, not 1{}", name_of(row), sum(entries_),
                                 transposed ? "; its last two axes seem to be swapped" : ""));
  }

  std::string name_of(std::size_t row) const {
    return single_ ? array_ : fmt::format("{}[{}][{}]", array_, row / states_, row % states_);
  }

  std::string array_;
  std::vector<bool> spare_;
  Index states_;
  Index columns_;
  bool single_;
  std::size_t rows_;
  SparseVector entries_;  ///< Of the row at hand.
  SparseMatrix matrix_;
};

/// The arrays that hold at some step, each with its name in messages.
struct Tables {
  Distributions transitions;
  Distributions emissions;
  Dense rewards;
  std::string transitions_name = "transitions";
  std::string emissions_name = "emissions";
  std::string rewards_name = "rewards";

  void apply(const ArrayChange& change, std::size_t index) {
    const auto name = [&](std::string_view array) {
      return fmt::format("changes[{}].{}", index, array);
    };
    if (change.transitions) {
      transitions = *change.transitions;
      transitions_name = name("transitions");
    }
    if (change.emissions) {
      emissions = *change.emissions;
      emissions_name = name("emissions");
    }
    if (!change.rewards.empty()) {
      rewards = change.rewards;
      rewards_name = name("rewards");
    }
  }
};

std::vector<double> maximised_rewards(const ModelData& data, const Tables& tables) {
  const Index states = data.states.size();
  const Index actions = data.actions.size();
  check_size(tables.rewards_name, tables.rewards.size(), std::size_t{actions} * states,
             fmt::format("its shape is {} x {}", actions, states));
  std::vector<double> rewards(tables.rewards.begin(), tables.rewards.end());
  for (std::size_t row = 0; row < rewards.size(); ++row) {
    if (const std::string fault = step_reward_fault(rewards[row], data.objective); !fault.empty()) {
      throw InputError(
          fmt::format("{}[{}][{}]: {}", tables.rewards_name, row / states, row % states, fault));
    }
    if (data.objective == Objective::kCost) rewards[row] = 0 - rewards[row];
  }
  return rewards;
}

ModelData with_tables(ModelData data, const Tables& tables) {
  const Index states = data.states.size();
  const Index actions = data.actions.size();
  data.rewards = maximised_rewards(data, tables);
  const std::vector<bool> forbidden = infinite_losses(data.rewards);
  data.transitions =
      std::visit(DistributionReader(tables.transitions_name, actions, states, states, forbidden),
                 tables.transitions);
  data.emissions = std::visit(
      DistributionReader(tables.emissions_name, actions, states, data.observations.size(),
                         spare_emissions(data.transitions, forbidden, states)),
      tables.emissions);
  mark_forbidden_actions(data);
  return data;
}

std::vector<double> terminal_values_of(const ModelArrays& arrays) {
  if (arrays.terminal_values.empty()) return {};
  check_size("terminal_values", arrays.terminal_values.size(), arrays.states.size(),
             "one for each state");
  std::vector<double> values;
  for (const double value : arrays.terminal_values) {
    if (const std::string fault = reward_fault(value); !fault.empty()) {
      throw InputError(fmt::format("terminal_values[{}]: {}", values.size(), fault));
    }
    values.push_back(arrays.objective == Objective::kCost ? 0 - value : value);
  }
  if (std::ranges::count(values, 0.0) == std::ssize(values)) values.clear();
  return values;
}

SparseVector start_of(const ModelArrays& arrays) {
  const Index states = arrays.states.size();
  if (arrays.start.empty()) return to_sparse(std::vector(states, 1.0 / states));
  const SparseMatrix start =
      DistributionReader("start", std::nullopt, states, states)(arrays.start);
  return {start.row(0).begin(), start.row(0).end()};
}

}  // namespace

Model build_model(const ModelArrays& arrays) {
  check_names(arrays.states, "states");
  check_names(arrays.actions, "actions");
  check_names(arrays.observations, "observations");
  const Index states = arrays.states.size();
  const Index actions = arrays.actions.size();
  const Index observations = arrays.observations.size();
  require_within_limits(1.0 * states * actions, 0);
  if (observations > kLargestModel.choices) {
    throw InputError(fmt::format("observations: the limit is {}", kLargestModel.choices));
  }
  if (!arrays.discount) throw InputError("the discount is missing");
  if (const std::string fault = discount_fault(*arrays.discount); !fault.empty())
    throw InputError(fault);

  if (arrays.horizon && (*arrays.horizon == 0 || *arrays.horizon > kLongestHorizon)) {
    throw InputError(fmt::format("the horizon must be from 1 to {}", kLongestHorizon));
  }

  const ModelData shared{.states = arrays.states,
                         .actions = arrays.actions,
                         .observations = arrays.observations,
                         .discount = *arrays.discount,
                         .objective = arrays.objective,
                         .start = start_of(arrays)};
  Tables tables{arrays.transitions, arrays.emissions, arrays.rewards};
  ModelData data = with_tables(shared, tables);
  data.horizon = arrays.horizon;
  data.terminal_values = terminal_values_of(arrays);
  for (const ArrayChange& change : arrays.changes) {
    const std::size_t index = data.changes.size();
    if (const Index last = index == 0 ? 0 : data.changes.back().step; change.step <= last) {
      throw InputError(
          fmt::format("changes[{}].step must be above {}, not {}", index, last, change.step));
    }
    tables.apply(change, index);
    data.changes.push_back(
        {change.step, std::make_shared<const Model>(with_tables(shared, tables))});
  }
  return Model(std::move(data));
}

}  // namespace pinch
