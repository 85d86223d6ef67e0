// `Model`: from arrays, and back.
#include "pinch/model_arrays.hpp"

#include <array>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "io/models/values.hpp"
#include "io/text/limits.hpp"
#include "job.hpp"
#include "models.hpp"

namespace pinch::python {
namespace {

using Table = Typed<"pinch_pomdp._arrays.Table">;
using GivenChanges = Typed<"collections.abc.Mapping[int, pinch_pomdp._arrays.Change]">;
using GivenNames = std::optional<Typed<"collections.abc.Iterable[object]">>;
using NameTuple = Typed<"tuple[str, ...]">;

constexpr std::array kObjectiveWords{"reward", "cost"};

/// Holds the arrays that `_tables.py` has shaped while the library reads them.
class HeldArrays {
 public:
  std::span<const double> numbers(nb::handle array) {
    if (array.is_none()) return {};
    return numbers_.emplace_back(array, "an array").values();
  }

  std::optional<Distributions> distributions(nb::handle table) {
    if (table.is_none()) return std::nullopt;
    if (!nb::hasattr(table, "indptr")) return numbers(table);
    return CompressedRows{indices_.emplace_back(table.attr("indptr"), "indptr").values(),
                          indices_.emplace_back(table.attr("indices"), "indices").values(),
                          numbers(table.attr("data"))};
  }

  ArrayChange phase(nb::handle arrays) {
    return {nb::cast<Index>(arrays.attr("step")), distributions(arrays.attr("transitions")),
            distributions(arrays.attr("observations")), numbers(arrays.attr("rewards"))};
  }

 private:
  std::deque<ArrayView<double>> numbers_;
  std::deque<ArrayView<std::int64_t>> indices_;
};

Names to_names(const GivenNames& given, nb::handle count, const char* noun, const char* setting) {
  const auto size = nb::cast<std::int64_t>(count);
  if (std::cmp_greater(size, kLargestModel.choices)) {
    throw InputError(
        fmt::format("there are {} {}, but the limit is {}", size, noun, kLargestModel.choices));
  }
  if (!given) return Names(static_cast<Index>(size));
  std::vector<std::string> names;
  for (const nb::handle name : from_package("_arrays", "names")(setting, *given, count)) {
    const auto bytes = nb::borrow<nb::bytes>(name);
    names.emplace_back(bytes.c_str(), bytes.size());
  }
  return Names(std::move(names));
}

void construct_model(Model* place, const Table& transitions, const Table& observations,
                     const Table& rewards, double discount, const std::optional<ArrayLike>& start,
                     const std::string& objective, const std::optional<ArrayLike>& forbidden,
                     std::optional<std::int64_t> horizon,
                     const std::optional<ArrayLike>& terminal_values,
                     const std::optional<GivenChanges>& changes, const GivenNames& state_names,
                     const GivenNames& action_names, const GivenNames& observation_names) {
  ModelArrays arrays{.discount = discount};
  arrays.objective = static_cast<Objective>(one_of(kObjectiveWords, objective, "objective"));
  arrays.horizon = within<Index>(horizon, "horizon", 1, kLongestHorizon);
  const nb::object tables = from_package("_tables", "Tables")(
      make_dict("transitions"_a = transitions, "observations"_a = observations,
                "rewards"_a = rewards, "forbidden"_a = forbidden),
      changes, arrays.objective == Objective::kCost);
  arrays.states = to_names(state_names, tables.attr("num_states"), "states", "state_names");
  arrays.actions = to_names(action_names, tables.attr("num_actions"), "actions", "action_names");
  arrays.observations = to_names(observation_names, tables.attr("num_observations"), "observations",
                                 "observation_names");

  HeldArrays held;
  for (const nb::handle phase : tables.attr("phases")) arrays.changes.push_back(held.phase(phase));
  const ArrayChange first = arrays.changes.front();
  arrays.changes.erase(arrays.changes.begin());
  arrays.transitions = first.transitions.value();
  arrays.emissions = first.emissions.value();
  arrays.rewards = first.rewards;
  arrays.start = held.numbers(tables.attr("by_state")("start", start));
  arrays.terminal_values =
      held.numbers(tables.attr("by_state")("terminal_values", terminal_values));
  try {
    without_gil([&] { new (place) Model(build_model(arrays)); });
  } catch (const InputError& error) {
    throw InputError(nb::cast<std::string>(tables.attr("explain")(to_text(error.what()))));
  }
}

/// How a table of distributions is handed to Python.
using TableForm = nb::object (*)(const Model&, const SparseMatrix& table, Index columns);

nb::object dense_table(const Model& model, const SparseMatrix& table, Index columns) {
  const NewArray<double> dense({model.actions(), model.states(), columns});
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [column, value] : table.row(row)) dense.values[row * columns + column] = value;
  }
  return dense.array;
}

nb::object compressed_table(const Model& /*model*/, const SparseMatrix& table, Index columns) {
  const NewArray<double> values({table.nonzeros()});
  const NewArray<std::int64_t> indices({table.nonzeros()});
  const NewArray<std::int64_t> offsets({table.rows() + 1});
  std::int64_t place = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [column, value] : table.row(row)) {
      indices.values[place] = column;
      values.values[place++] = value;
    }
    offsets.values[row + 1] = place;
  }
  return from_package("_arrays", "CompressedRows")(values.array, indices.array, offsets.array,
                                                   nb::make_tuple(table.rows(), columns));
}

nb::object scipy_table(const Model& model, const SparseMatrix& table, Index columns) {
  return compressed_table(model, table, columns).attr("by_action")(model.actions());
}

nb::object reward_table(const Model& model) {
  const NewArray<double> table({model.actions(), model.states()});
  auto cell = table.values.begin();
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      *cell++ = model.in_own_units(model.forbids(action, state) ? -kInfinity
                                                                : model.reward(action, state));
    }
  }
  return table.array;
}

nb::object terminal_array(const Model& model) {
  const NewArray<double> values({model.states()});
  std::ranges::transform(model.data().terminal_values, values.values.begin(),
                         [&](double value) { return model.in_own_units(value); });
  return values.array;
}

nb::object name_tuple(const Names& names) {
  nb::list list;
  for (Index index = 0; index < names.size(); ++index) list.append(to_text(names[index]));
  return nb::tuple(list);
}

const char* objective_word(const Model& model) {
  return kObjectiveWords.at(static_cast<std::size_t>(model.data().objective));
}

/// The arrays of a model, or those that differ from an earlier one's.
nb::dict phase_arrays(const Model& model, const Model* earlier, TableForm form) {
  const ModelData& data = model.data();
  const auto differs = [&](auto ModelData::*field) {
    return earlier == nullptr || earlier->data().*field != data.*field;
  };
  // The rows of a forbidden action are copies of another's, so they change with it.
  const bool all = differs(&ModelData::forbidden);
  nb::dict arrays;
  if (all || differs(&ModelData::transitions)) {
    arrays["transitions"] = form(model, data.transitions, model.states());
  }
  if (all || differs(&ModelData::emissions)) {
    arrays["observations"] = form(model, data.emissions, model.observations());
  }
  if (all || differs(&ModelData::rewards)) arrays["rewards"] = reward_table(model);
  return arrays;
}

nb::dict constructor_arguments(const Model& model, TableForm form) {
  const ModelData& data = model.data();
  nb::dict arguments = phase_arrays(model, nullptr, form);
  arguments["discount"] = model.discount();
  arguments["start"] = to_array(model.start(), model.states());
  arguments["objective"] = objective_word(model);
  if (data.horizon) arguments["horizon"] = *data.horizon;
  if (!data.terminal_values.empty()) arguments["terminal_values"] = terminal_array(model);
  nb::dict changes;
  for (const auto& [step, later] : data.changes) {
    changes[nb::int_(step)] = phase_arrays(*later, &model.at_step(step - 1), form);
  }
  if (model.changes()) arguments["changes"] = changes;
  if (data.states.named()) arguments["state_names"] = name_tuple(data.states);
  if (data.actions.named()) arguments["action_names"] = name_tuple(data.actions);
  if (data.observations.named()) arguments["observation_names"] = name_tuple(data.observations);
  return arguments;
}

Typed<"dict[str, typing.Any]"> to_arrays(const Model& model, bool sparse) {
  if (model.roots().size() > 1) {
    warn(
        {"this model's agent sees part of an uncertain first state before acting, which arrays "
         "cannot say; a model built from them may be worth less"});
  }
  return nb::object(constructor_arguments(model, sparse ? scipy_table : dense_table));
}

/// A property whose value is made on first use, and kept.
template <typename Value>
void def_kept(nb::class_<Model>& type, const char* name, const char* help,
              nb::object (*make)(const Model&)) {
  const auto get = [key = fmt::format("_{}", name), make](nb::pointer_and_handle<Model> self) {
    if (!nb::hasattr(self.h, key.c_str())) self.h.attr(key.c_str()) = make(*self.p);
    return Value(nb::getattr(self.h, key.c_str()));
  };
  type.def_prop_ro(name, get, help);
}

void bind_contents(nb::class_<Model>& type) {
  type.def_prop_ro("num_states", &Model::states)
      .def_prop_ro("num_actions", &Model::actions)
      .def_prop_ro("num_observations", &Model::observations)
      .def_prop_ro("discount", &Model::discount)
      .def_prop_ro("objective", objective_word, "'reward', or 'cost' if the values are minimised.")
      .def_prop_ro(
          "horizon", [](const Model& model) { return model.data().horizon; },
          "The number of decisions, if the model states it.")
      .def_prop_ro(
          "start", [](const Model& model) { return to_array(model.start(), model.states()); },
          "A copy of the first belief.");
  const char* names = "The names, or else the indices as text.";
  def_kept<NameTuple>(type, "state_names", names,
                      [](const Model& model) { return name_tuple(model.data().states); });
  def_kept<NameTuple>(type, "action_names", names,
                      [](const Model& model) { return name_tuple(model.data().actions); });
  def_kept<NameTuple>(type, "observation_names", names,
                      [](const Model& model) { return name_tuple(model.data().observations); });
  def_kept<FloatArray>(
      type, "transitions", "T[action, state, next state] at step 0, dense and read-only.",
      [](const Model& model) {
        return frozen(dense_table(model, model.data().transitions, model.states()));
      });
  def_kept<FloatArray>(
      type, "observations", "Z[action, next state, observation] likewise.", [](const Model& model) {
        return frozen(dense_table(model, model.data().emissions, model.observations()));
      });
  def_kept<FloatArray>(
      type, "rewards",
      "The mean R[action, state] likewise; an infinite loss where it is forbidden.",
      [](const Model& model) { return frozen(reward_table(model)); });
  def_kept<FloatArray>(type, "terminal_values", "What each state is worth after the last step.",
                       [](const Model& model) { return frozen(terminal_array(model)); });
}

}  // namespace

nb::dict pickled_arrays(const Model& model) {
  return constructor_arguments(model, compressed_table);
}

void bind_model_arrays(nb::class_<Model>& type) {
  type.def("__init__", construct_model, "transitions"_a, "observations"_a, "rewards"_a,
           "discount"_a, nb::kw_only(), "start"_a = nb::none(), "objective"_a = "reward",
           "forbidden"_a = nb::none(), "horizon"_a = nb::none(), "terminal_values"_a = nb::none(),
           "changes"_a = nb::none(), "state_names"_a = nb::none(), "action_names"_a = nb::none(),
           "observation_names"_a = nb::none(), R"(Builds a model from arrays, and checks them.

Args:
    transitions: T[action, state, next state]; or a SciPy sparse matrix for each action; or
        those stacked into one.
    observations: Z[action, next state, observation], dense or sparse likewise.
    rewards: R[action, state].
    discount: From 0 to 1.
    start: The chance of each first state; by default all are equal.
    objective: 'cost' makes `rewards` costs, which are minimised.
    forbidden: True at [action, state] forbids the action wherever the state has any chance. So
        does a reward of -inf, or a cost of inf.
    horizon: The number of decisions.
    terminal_values: What each state is worth after the last of them.
    changes: The arrays that take over from each step on, as in {10: {'rewards': R}}.)")
      .def("to_arrays", to_arrays, nb::kw_only(), "sparse"_a = false,
           R"(New copies of the constructor's arguments, by name.

With `sparse`, transitions and observations are lists with a SciPy CSR array for each action.)");
  bind_contents(type);
}

}  // namespace pinch::python
