#include <algorithm>
#include <functional>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/json_text.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/words.hpp"
#include "model/factored/decomposition.hpp"
#include "model/survey.hpp"
#include "pinch/blocks.hpp"
#include "pinch/commands.hpp"
#include "pinch/models/model_warnings.hpp"

namespace pinch::app {
namespace {

struct CheckOptions {
  std::string model;
  std::optional<double> discount;
  std::string property;
  std::string form;
  bool json = false;
};

std::string count_and_some(const Names& names, const std::vector<Index>& items) {
  return items.empty() ? "none" : fmt::format("{}: {}", items.size(), first_names(names, items));
}

struct Description {
  explicit Description(const Model& described) : model(described), facts(survey(described)) {
    const Blocks partition = find_blocks(model);
    blocks = std::max<Index>(partition.size() - 1, 1);
    for (Index block = partition.size() - blocks; block < partition.size(); ++block) {
      largest_block = std::max(largest_block, partition.states(block).size());
    }
    std::tie(lowest, highest) = std::minmax(
        {model.in_own_units(model.min_reward()), model.in_own_units(model.max_reward())});
  }

  bool costs() const { return model.data().objective == Objective::kCost; }

  const Model& model;
  Survey facts;
  Index blocks;
  std::size_t largest_block = 0;
  double lowest;
  double highest;
};

/// At any step.
std::size_t forbidden_pairs(const Model& model) {
  std::vector<bool> ever(model.data().rewards.size());
  for (const Model* phase : model.phases()) {
    const std::vector<bool>& now = phase->data().forbidden;
    std::transform(now.begin(), now.end(), ever.begin(), ever.begin(), std::logical_or());
  }
  return std::ranges::count(ever, true);
}

double density(const SparseMatrix& matrix, Index columns) {
  return static_cast<double>(matrix.nonzeros()) / static_cast<double>(matrix.rows()) / columns;
}

std::string sparsity(const SparseMatrix& matrix, Index columns) {
  return fmt::format("{} nonzero, {:.3g} a row ({:.3g}% dense)", matrix.nonzeros(),
                     density(matrix, columns) * columns, 100 * density(matrix, columns));
}

void line(std::string_view label, const auto& value) { fmt::print("{:<20}{}\n", label, value); }

void print_text(const Description& about) {
  const Model& model = about.model;
  const ModelData& data = model.data();
  std::string states = std::to_string(model.states());
  if (data.visible_values > 1) {
    states += model.hidden_values() == 1 ? " (fully observed)"
                                         : fmt::format(" ({} visible x {} hidden)",
                                                       data.visible_values, model.hidden_values());
  }
  line("states", states);
  line("actions", model.actions());
  line("observations", model.observations());
  line("discount", model.discount());
  if (data.horizon) line("horizon", *data.horizon);
  if (model.changes())
    line("changes",
         fmt::format("{}, the last at step {}", data.changes.size(), data.changes.back().step));
  if (model.has_forbidden_actions()) {
    line("forbidden",
         fmt::format("{} of an action and a state", counted(forbidden_pairs(model), "pair")));
  }
  line(about.costs() ? "costs" : "rewards",
       fmt::format("{:.7g} to {:.7g}", about.lowest, about.highest));
  line("start", counted(model.start().size(), "possible state"));
  line("transition table", sparsity(data.transitions, model.states()));
  line("observation table", sparsity(data.emissions, model.observations()));
  line("blocks",
       fmt::format("{}, the largest of {}", about.blocks, counted(about.largest_block, "state")));
  line("absorbing states", count_and_some(data.states, about.facts.absorbing));
  line("unreachable states", count_and_some(data.states, about.facts.unreachable));
}

void print_json(const Description& about, const std::vector<std::string>& warnings) {
  const Model& model = about.model;
  const ModelData& data = model.data();
  const nlohmann::ordered_json object{{"states", model.states()},
                                      {"actions", model.actions()},
                                      {"observations", model.observations()},
                                      {"discount", model.discount()},
                                      {"horizon", or_null(data.horizon)},
                                      {"changes", data.changes.size()},
                                      {"forbidden", forbidden_pairs(model)},
                                      {"values", about.costs() ? "cost" : "reward"},
                                      {"min_value", about.lowest},
                                      {"max_value", about.highest},
                                      {"visible_values", data.visible_values},
                                      {"start_states", model.start().size()},
                                      {"transition_nonzeros", data.transitions.nonzeros()},
                                      {"observation_nonzeros", data.emissions.nonzeros()},
                                      {"blocks", about.blocks},
                                      {"largest_block", about.largest_block},
                                      {"absorbing_states", about.facts.absorbing.size()},
                                      {"unreachable_states", about.facts.unreachable.size()},
                                      {"warnings", warnings}};
  fmt::print("{}", json_text(object, 2));
}

std::string variables_text(const std::vector<FactoredVariable>& variables) {
  std::vector<std::string> names;
  std::vector<Index> all;
  for (const auto& [name, values, visible] : variables) {
    all.push_back(static_cast<Index>(names.size()));
    names.push_back(fmt::format("{} ({}{})", name, values.size(), visible ? ", visible" : ""));
  }
  return count_and_some(Names(std::move(names)), all);
}

/// A count that fits is an integer, as it is for a flat model.
nlohmann::ordered_json count_json(double count) {
  if (count < 0x1p63) return static_cast<std::int64_t>(count);
  return count;
}

void describe(const FactoredModel& model, const std::vector<std::string>& warnings, bool json) {
  const FlatSize size = model.flat_size();
  const GenerativeTraits& traits = model.traits();
  const bool exact = Decomposition::of(model).has_value();
  if (json) {
    return fmt::print("{}", json_text({{"form", "factored"},
                                       {"states", count_json(size.states)},
                                       {"actions", model.actions()},
                                       {"observations", count_json(size.observations)},
                                       {"discount", traits.discount},
                                       {"values", "reward"},
                                       {"min_value", traits.min_reward},
                                       {"max_value", traits.max_reward},
                                       {"state_variables", model.state_variables().size()},
                                       {"observation_variables", model.sensors().size()},
                                       {"exact_beliefs", exact},
                                       {"flat_bytes", count_json(size.bytes())},
                                       {"warnings", warnings}},
                                      2));
  }
  line("states", fmt::format("{:.15g}", size.states));
  line("actions", model.actions());
  line("observations", fmt::format("{:.15g}", size.observations));
  line("discount", traits.discount);
  line("rewards", fmt::format("within {:.7g} to {:.7g}", traits.min_reward, traits.max_reward));
  line("state variables", variables_text(model.state_variables()));
  line("sensors", variables_text(model.sensors()));
  line("planners' beliefs",
       exact ? "exact, as the hidden variables stay independent" : "particles");
  line("flat model", fmt::format("about {:.3g} GB; not built", size.bytes() / 1e9));
}

int check(const CheckOptions& options) {
  ModelInEitherForm either =
      load_either_form(options.model, options.discount, options.property, options.form);
  if (!either.flat) {
    describe(*either.factored, either.warnings, options.json);
    return kSuccess;
  }
  ModelFile& file = *either.flat;
  const Description about(file.model);
  for (std::string& warning : model_warnings(file.model, about.facts)) {
    warn(warning);
    file.warnings.push_back(std::move(warning));
  }
  if (options.json) {
    print_json(about, file.warnings);
  } else {
    print_text(about);
  }
  return kSuccess;
}

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  return {.name = "check",
          .summary = "Validate a model, describe it, and point out likely slips",
          .arguments = {model_argument(options->model), discount_argument(options->discount),
                        property_argument(options->property), form_argument(options->form),
                        json_argument(options->json)},
          .run = [options] { return check(*options); }};
}

}  // namespace pinch::app
