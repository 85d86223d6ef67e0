// `Model`: its files and its beliefs.
#include "models.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"
#include "job.hpp"
#include "pinch/model_file.hpp"

namespace pinch::python {
namespace {

using ModelObject = Typed<"pinch_pomdp._core.Model">;

constexpr std::array kModelFormatWords{"pomdp", "pomdpx"};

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

Reduced reduce(nb::pointer_and_handle<Model> self) {
  if (!nb::hasattr(self.h, "_source"))
    return as_call("Model", nb::tuple(), pickled_arrays(*self.p));
  return as_call("Model._parse", nb::tuple(self.h.attr("_source")));
}

using Step = std::optional<std::int64_t>;

const Model& tables_at(const Model& model, Step step) {
  if (!step && model.changes()) throw InputError("the model changes with the step, so give `step`");
  return model.at_step(within<Index>(step.value_or(0), "step", 0, kNone));
}

FloatArray update(const Model& model, const ArrayLike& belief, const NameOrIndex& action,
                  const NameOrIndex& observation, Step step) {
  const ModelData& data = model.data();
  return to_array(update_belief(tables_at(model, step), to_belief(belief, model),
                                to_index(action, data.actions, "action"),
                                to_index(observation, data.observations, "observation")),
                  model.states());
}

FloatArray chances(const Model& model, const ArrayLike& belief, const NameOrIndex& action,
                   Step step) {
  return to_array(observation_chances(tables_at(model, step), to_belief(belief, model),
                                      to_index(action, model.data().actions, "action")),
                  model.observations());
}

Typed<"numpy.typing.NDArray[numpy.bool_]"> allowed_actions(const Model& model,
                                                           const ArrayLike& given, Step step) {
  const Belief belief = to_belief(given, model);
  check_belief(model, belief);
  const Model& tables = tables_at(model, step);
  const NewArray<double> allowed({model.actions()});
  for (Index action = 0; action < model.actions(); ++action) {
    allowed.values[action] = tables.allows(belief, action) ? 1 : 0;
  }
  return allowed.array.attr("astype")("bool");
}

std::string describe_model(const Model& model) {
  const ModelData& data = model.data();
  std::string text =
      fmt::format("<Model: {}, {}, {}, discount {}", counted(model.states(), "state"),
                  counted(model.actions(), "action"), counted(model.observations(), "observation"),
                  model.discount());
  if (data.objective == Objective::kCost) text += ", costs";
  if (data.horizon) text += fmt::format(", horizon {}", *data.horizon);
  if (model.changes()) text += fmt::format(", {}", counted(data.changes.size(), "change"));
  return text + '>';
}

}  // namespace

bool discount_overridden(const SharedModel& model) {
  const nb::object source = nb::getattr(nb::cast(model), "_source", nb::none());
  return !source.is_none() && !source[2].is_none();
}

bool answers_property(const SharedModel& model) {
  const nb::object source = nb::getattr(nb::cast(model), "_source", nb::none());
  return !source.is_none() && !nb::cast<std::string>(source[3]).empty();
}

void bind_models(nb::module_& module) {
  nb::class_<Model> type(module, "Model", nb::dynamic_attr(), nb::is_final(),
                         "A POMDP. It never changes, and any number of threads may use it.");
  bind_model_arrays(type);
  type.def_static("read", read, "path"_a, nb::kw_only(), "discount"_a = nb::none(),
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
      .def("update", update, "belief"_a, "action"_a, "observation"_a, "step"_a = nb::none(),
           R"(The next belief, by Bayes' rule. An impossible observation raises `InputError`.

A model with changes needs the `step` of the action, counting from 0.)")
      .def("observation_chances", chances, "belief"_a, "action"_a, "step"_a = nb::none(),
           "The chance of each observation after the action.")
      .def("allowed_actions", allowed_actions, "belief"_a, "step"_a = nb::none(),
           "For each action, whether no state of the belief forbids it.")
      .def("__deepcopy__", [](nb::handle_t<Model> self, const Typed<"object">&) { return self; })
      .def(
          "__eq__",
          [](const Model& model, const Model& other) { return model.data() == other.data(); },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Model& model) { return model.data().transitions.nonzeros(); })
      .def("__reduce__", reduce)
      .def("__repr__", describe_model);
}

}  // namespace pinch::python
