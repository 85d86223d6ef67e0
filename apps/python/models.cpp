// `Model`: from arrays or a file, and back.
#include "models.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"
#include "job.hpp"
#include "pinch/model_arrays.hpp"
#include "pinch/model_file.hpp"

namespace pinch::python {
namespace {

using ModelObject = Typed<"pinch_pomdp._core.Model">;
using Table = Typed<"pinch_pomdp._arrays.Table">;
using GivenNames = std::optional<Typed<"collections.abc.Iterable[object]">>;
using Self = nb::pointer_and_handle<Model>;

constexpr std::array kObjectiveWords{"reward", "cost"};
constexpr std::array kModelFormatWords{"pomdp", "pomdpx"};

/// Holds an array or the `CompressedRows` of `_arrays.py` while the library reads it.
class DistributionsView {
 public:
  DistributionsView(nb::handle table, const char* name)
      : values_(nb::hasattr(table, "indptr") ? table.attr("data") : nb::borrow(table), name) {
    if (!nb::hasattr(table, "indptr")) return;
    offsets_.emplace(table.attr("indptr"), name);
    columns_.emplace(table.attr("indices"), name);
  }

  Distributions operator*() const {
    if (!offsets_) return values_.values();
    return CompressedRows{offsets_->values(), columns_->values(), values_.values()};
  }

 private:
  ArrayView<double> values_;
  std::optional<ArrayView<std::int64_t>> offsets_;
  std::optional<ArrayView<std::int64_t>> columns_;
};

Names to_names(const GivenNames& given, nb::handle count, const char* setting) {
  if (!given) return Names(within<Index>(nb::cast<std::int64_t>(count), setting, 0, kNone - 1));
  std::vector<std::string> names;
  for (const nb::handle name : from_package("_arrays", "names")(setting, *given, count)) {
    const auto bytes = nb::borrow<nb::bytes>(name);
    names.emplace_back(bytes.c_str(), bytes.size());
  }
  return Names(std::move(names));
}

void construct(Model* place, const Table& transitions, const Table& observations,
               const Table& rewards, double discount, const std::optional<ArrayLike>& start,
               const std::string& objective, const GivenNames& state_names,
               const GivenNames& action_names, const GivenNames& observation_names) {
  const nb::object tables =
      from_package("_tables", "Tables")(transitions, observations, rewards, start);
  const DistributionsView moves(tables.attr("transitions"), "transitions");
  const DistributionsView emissions(tables.attr("observations"), "observations");
  const ArrayView<double> earnings(tables.attr("rewards"), "rewards");
  const ArrayView<double> first(tables.attr("start"), "start");
  ModelArrays arrays{.transitions = *moves,
                     .emissions = *emissions,
                     .rewards = earnings.values(),
                     .discount = discount,
                     .start = first.values()};
  arrays.objective = static_cast<Objective>(one_of(kObjectiveWords, objective, "objective"));
  arrays.states = to_names(state_names, tables.attr("num_states"), "state_names");
  arrays.actions = to_names(action_names, tables.attr("num_actions"), "action_names");
  arrays.observations =
      to_names(observation_names, tables.attr("num_observations"), "observation_names");
  try {
    without_gil([&] { new (place) Model(build_model(arrays)); });
  } catch (const InputError& error) {
    throw InputError(nb::cast<std::string>(tables.attr("explain")(to_text(error.what()))));
  }
}

/// The model keeps the text for pickling, since a file can say more than arrays can.
ModelObject parse(const nb::bytes& text, const std::filesystem::path& name,
                  std::optional<double> discount, const std::string& property, bool warns) {
  std::string copy(text.c_str(), text.size());
  const ReadOptions options{discount, property};
  std::optional<ModelFile> file;
  run_job([&](const Interrupted&) { file.emplace(parse_model(std::move(copy), name, options)); });
  if (warns) warn(file->warnings);
  const nb::object model = nb::cast(std::move(file->model));
  model.attr("_source") = nb::make_tuple(text, name, discount, property, false);
  return model;
}

ModelObject read(const std::filesystem::path& path, std::optional<double> discount,
                 const std::string& property) {
  std::optional<Source> source;
  without_gil([&] { source.emplace(read_source(path)); });
  const nb::bytes text(source->text().data(), source->text().size());
  const std::string name = source->name();
  source.reset();
  return parse(text, name, discount, property, true);
}

void write(const Model& model, const std::filesystem::path& path,
           const std::optional<std::string>& format) {
  const auto word = nb::cast<std::string>(
      from_package("_files", "format_of")(path, format, nb::make_tuple("pomdp", "pomdpx")));
  const auto chosen = static_cast<ModelFormat>(one_of(kModelFormatWords, word, "format"));
  std::vector<std::string> notes;
  run_job([&](const Interrupted&) { notes = write_model(path, chosen, model); });
  warn(notes);
}

nb::object dense_table(const Model& model, const SparseMatrix& table, Index columns) {
  const NewArray<double> dense({model.actions(), model.states(), columns});
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [column, value] : table.row(row)) dense.values[row * columns + column] = value;
  }
  return dense.array;
}

nb::object compressed_table(const SparseMatrix& table, Index columns) {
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

nb::object reward_table(const Model& model) {
  const NewArray<double> table({model.actions(), model.states()});
  std::ranges::transform(model.data().rewards, table.values.begin(),
                         [&](double reward) { return model.in_own_units(reward); });
  return table.array;
}

Typed<"tuple[str, ...]"> name_tuple(const Names& names) {
  nb::list list;
  for (Index index = 0; index < names.size(); ++index) list.append(to_text(names[index]));
  return nb::object(nb::tuple(list));
}

const char* objective_word(const Model& model) {
  return kObjectiveWords.at(static_cast<std::size_t>(model.data().objective));
}

/// The constructor's arguments, with both tables as `CompressedRows` unless they are to be dense.
nb::dict arguments_of(const Model& model, bool dense) {
  const ModelData& data = model.data();
  const auto table = [&](const SparseMatrix& rows, Index columns) {
    return dense ? dense_table(model, rows, columns) : compressed_table(rows, columns);
  };
  nb::dict arguments;
  arguments["transitions"] = table(data.transitions, model.states());
  arguments["observations"] = table(data.emissions, model.observations());
  arguments["rewards"] = reward_table(model);
  arguments["discount"] = model.discount();
  arguments["start"] = to_array(model.start(), model.states());
  arguments["objective"] = objective_word(model);
  if (data.states.named()) arguments["state_names"] = name_tuple(data.states);
  if (data.actions.named()) arguments["action_names"] = name_tuple(data.actions);
  if (data.observations.named()) arguments["observation_names"] = name_tuple(data.observations);
  return arguments;
}

Typed<"dict[str, typing.Any]"> to_arrays(const Model& model, bool sparse) {
  if (model.roots().size() > 1) {
    warn({"this model's agent sees part of an uncertain first state before acting, which arrays "
          "cannot say; a model built from them may be worth less"});
  }
  nb::dict arguments = arguments_of(model, !sparse);
  for (const char* table : {"transitions", "observations"}) {
    if (sparse) arguments[table] = arguments[table].attr("by_action")(model.actions());
  }
  return nb::object(arguments);
}

Reduced reduce(Self self) {
  if (!nb::hasattr(self.h, "_source")) {
    return as_call("Model", nb::tuple(), arguments_of(*self.p, false));
  }
  return as_call("Model._parse", nb::tuple(self.h.attr("_source")));
}

/// A getter whose value is made on first use, and kept under this attribute.
template <typename Value>
auto cached(const char* attribute, nb::object (*make)(const Model&)) {
  return [=](Self self) -> Value {
    if (!nb::hasattr(self.h, attribute)) self.h.attr(attribute) = make(*self.p);
    return nb::getattr(self.h, attribute);
  };
}

void bind_contents(nb::class_<Model>& type) {
  using NameTuple = Typed<"tuple[str, ...]">;
  const auto names = [&](const char* name, const char* attribute, nb::object (*make)(const Model&)) {
    type.def_prop_ro(name, cached<NameTuple>(attribute, make), "The names, or indices as text.");
  };
  const auto array = [&](const char* name, const char* attribute, nb::object (*make)(const Model&),
                         const char* help) {
    type.def_prop_ro(name, cached<FloatArray>(attribute, make), help);
  };
  type.def_prop_ro("num_states", &Model::states)
      .def_prop_ro("num_actions", &Model::actions)
      .def_prop_ro("num_observations", &Model::observations)
      .def_prop_ro("discount", &Model::discount)
      .def_prop_ro("objective", objective_word, "'reward', or 'cost' if the values are minimised.")
      .def_prop_ro(
          "start", [](const Model& model) { return to_array(model.start(), model.states()); },
          "The first belief.");
  names("state_names", "_state_names",
        [](const Model& model) -> nb::object { return name_tuple(model.data().states); });
  names("action_names", "_action_names",
        [](const Model& model) -> nb::object { return name_tuple(model.data().actions); });
  names("observation_names", "_observation_names",
        [](const Model& model) -> nb::object { return name_tuple(model.data().observations); });
  array(
      "transitions", "_transitions",
      [](const Model& model) {
        return frozen(dense_table(model, model.data().transitions, model.states()));
      },
      "T[action, state, next state], dense and read-only. For a large model see `to_arrays`.");
  array(
      "observations", "_observations",
      [](const Model& model) {
        return frozen(dense_table(model, model.data().emissions, model.observations()));
      },
      "Z[action, next state, observation], dense and read-only.");
  array(
      "rewards", "_rewards", [](const Model& model) { return frozen(reward_table(model)); },
      "R[action, state], the mean reward or cost of a step; read-only.");
}

FloatArray update(const Model& model, const ArrayLike& belief, const NameOrIndex& action,
                  const NameOrIndex& observation) {
  const ModelData& data = model.data();
  return to_array(
      update_belief(model, to_belief(belief, model), to_index(action, data.actions, "action"),
                    to_index(observation, data.observations, "observation")),
      model.states());
}

FloatArray chances(const Model& model, const ArrayLike& belief, const NameOrIndex& action) {
  return to_array(observation_chances(model, to_belief(belief, model),
                                      to_index(action, model.data().actions, "action")),
                  model.observations());
}

std::string describe_model(const Model& model) {
  return fmt::format("<Model: {}, {}, {}, discount {}{}>", counted(model.states(), "state"),
                     counted(model.actions(), "action"),
                     counted(model.observations(), "observation"), model.discount(),
                     model.data().objective == Objective::kCost ? ", costs" : "");
}

}  // namespace

bool discount_overridden(const SharedModel& model) {
  const nb::object source = nb::getattr(nb::cast(model), "_source", nb::none());
  return !source.is_none() && !source[2].is_none();
}

void bind_models(nb::module_& module) {
  nb::class_<Model> type(module, "Model", nb::dynamic_attr(), nb::is_final(),
                         "A POMDP. It never changes, and any number of threads may use it.");
  type.def("__init__", construct, "transitions"_a, "observations"_a, "rewards"_a, "discount"_a,
           nb::kw_only(), "start"_a = nb::none(), "objective"_a = "reward",
           "state_names"_a = nb::none(), "action_names"_a = nb::none(),
           "observation_names"_a = nb::none(), R"(Builds a model from arrays, and checks them.

Args:
    transitions: T[action, state, next state]; or a SciPy sparse matrix for each action; or
        those stacked into one.
    observations: Z[action, next state, observation], dense or sparse likewise.
    rewards: R[action, state].
    discount: From 0 to 1.
    start: The chance of each first state; by default all are equal.
    objective: 'cost' makes `rewards` costs, which are minimised.)")
      .def_static("read", read, "path"_a, nb::kw_only(), "discount"_a = nb::none(),
                  "property"_a = "", R"(Reads a .pomdp, POMDPX or DRN file, plain or gzipped.

`discount` replaces the file's. A DRN model needs a `property`, such as 'Pmax=? [ F "goal" ]'.)")
      .def_static(
          "parse",
          [](const std::string& text, std::optional<double> discount, const std::string& property) {
            return parse(nb::bytes(text.data(), text.size()), "<text>", discount, property, true);
          },
          "text"_a, nb::kw_only(), "discount"_a = nb::none(), "property"_a = "",
          "As `read`, for the text of a file.")
      .def_static("_parse", parse, "text"_a, "name"_a, "discount"_a.none(), "property"_a, "warns"_a)
      .def("write", write, "path"_a, "format"_a = nb::none(),
           "Writes a 'pomdp' or 'pomdpx' file, by default as the suffix says.")
      .def("to_arrays", to_arrays, nb::kw_only(), "sparse"_a = false,
           R"(New copies of the constructor's arguments, by name.

With `sparse`, transitions and observations are lists with a SciPy CSR array for each action.)")
      .def("update", update, "belief"_a, "action"_a, "observation"_a,
           "The next belief, by Bayes' rule. An impossible observation raises `InputError`.")
      .def("observation_chances", chances, "belief"_a, "action"_a,
           "The chance of each observation after the action.")
      .def(
          "__eq__",
          [](const Model& model, const Model& other) { return model.data() == other.data(); },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Model& model) { return model.data().transitions.nonzeros(); })
      .def("__reduce__", reduce)
      .def("__repr__", describe_model);
  bind_contents(type);
}

}  // namespace pinch::python
