#include "io/policies/shape.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "io/policies/policy_file.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/json_field.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

constexpr Index kMostRows = 50'000'000;

struct Shape {
  Names states;
  Names actions{1};
  Names observations{1};
  double discount = 0;
  Index visible_values = 1;

  void see_states(std::size_t count) {
    if (states.size() == 0) {
      states = Names(static_cast<Index>(std::min<std::size_t>(count, kMostRows)));
    }
  }
  void see_action(Index action) {
    if (!actions.named() && action >= actions.size()) {
      actions = Names(std::min(action, kMostRows) + 1);
    }
  }
};

Names names_in(const JsonField& field) {
  if (!field.is_list()) return Names(field.index(kMostRows, "a count"));
  std::vector<std::string> names;
  for (const JsonField& name : field.items()) names.push_back(name.text());
  return Names(std::move(names));
}

void see_json(const Source& source, Shape& shape) {
  const JsonDocument document(source);
  shape.states = names_in(document.root()["states"]);
  shape.actions = names_in(document.root()["actions"]);
  shape.observations = names_in(document.root()["observations"]);
  shape.discount = document.root()["discount"].number();
}

void see_appl(const Source& source, Shape& shape) {
  pugi::xml_document document;
  document.load_buffer(source.text().data(), source.text().size(), pugi::parse_minimal,
                       pugi::encoding_utf8);
  const pugi::xml_node vectors = document.child("Policy").child("AlphaVector");
  shape.visible_values = std::max(1U, vectors.attribute("numObsValue").as_uint());
  shape.see_states(std::size_t{shape.visible_values} *
                   std::max(1U, vectors.attribute("vectorLength").as_uint()));
  for (const pugi::xml_node vector : vectors.children()) {
    if (vector.attribute("action").as_int() == -1) {
      source.fail(0, "vectors without actions mean nothing without their model; give a `model`");
    }
    shape.see_action(vector.attribute("action").as_uint());
  }
}

void see_alpha(const Source& source, Shape& shape) {
  for (Scanner scanner(source); scanner.skip_to_word();) {
    shape.see_action(scanner.index("an action"));
    scanner.skip_to_word();
    if (shape.states.size() == 0) shape.see_states(scanner.count_words());
    scanner.skip_line();
  }
}

}  // namespace

Model model_to_fit(std::span<const Source> policies) {
  Shape shape;
  for (const Source& source : policies) {
    switch (policy_format_of(source)) {
      case PolicyFormat::kAlpha:
        see_alpha(source, shape);
        break;
      case PolicyFormat::kGraph:
        source.fail(0, "a controller has no values without its model; give a `model`");
      case PolicyFormat::kAppl:
        see_appl(source, shape);
        break;
      case PolicyFormat::kJson:
        see_json(source, shape);
        break;
    }
  }
  const std::size_t rows = std::size_t{shape.states.size()} * shape.actions.size();
  if (rows == 0 || rows > kMostRows || shape.states.size() % shape.visible_values != 0) {
    throw InputError(fmt::format("{} and its fellows fit no one model", policies[0].name()));
  }

  ModelData data{.states = std::move(shape.states),
                 .actions = std::move(shape.actions),
                 .observations = std::move(shape.observations),
                 .discount = shape.discount,
                 .start = {{0, 1}},
                 .rewards = std::vector<double>(rows),
                 .visible_values = shape.visible_values};
  for (std::size_t row = 0; row < rows; ++row) {
    data.transitions.add_row(data.start);
    data.emissions.add_row(data.start);
  }
  return Model(std::move(data));
}

}  // namespace pinch
