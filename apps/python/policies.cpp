// `Policy`: what it does at beliefs, its vectors, and its files.
#include "policies.hpp"

#include <cmath>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "controllers/controller_search.hpp"
#include "io/policies/policy_file.hpp"
#include "io/text/words.hpp"
#include "job.hpp"
#include "models.hpp"
#include "pinch/resources.hpp"

namespace pinch::python {
namespace {

/// A number for one belief, and an array for several.
using Answer = Typed<"typing.Any">;

void construct_policy(BoundPolicy* place, const SharedModel& model, const ArrayLike& vectors,
                      const ArrayLike& actions) {
  const StateRows rows(vectors, *model, "vectors");
  const ArrayView<std::int64_t> labels(actions, "actions");
  if (rows.size() == 0 || labels.values().size() != rows.size()) {
    throw InputError("a policy needs at least one vector, and an action for each");
  }
  std::vector<Node> nodes(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    nodes[row].action = within<Index>(labels.values()[row], "actions", 0, model->actions() - 1);
    for (const double value : rows[row]) {
      constexpr double kLargest = 1e150;  // Leaves room to square it.
      nodes[row].values.push_back(
          model->in_own_units(within<double>(value, "vectors", -kLargest, kLargest)));
    }
  }
  new (place) BoundPolicy(model, stationary_policy(model->states(), std::move(nodes)));
}

Index to_step(std::int64_t step) { return within<Index>(step, "step", 0, kNone); }

/// Shares a large batch among threads, and lets Python's own run meanwhile.
void run_batch(const StateRows& beliefs, const BoundPolicy& policy,
               const std::function<void(const Interrupted&)>& work) {
  constexpr double kBriefProducts = 2e9;
  const double products = static_cast<double>(beliefs.values().size()) *
                          static_cast<double>(node_count(*policy.policy()) + 1);
  if (products > kBriefProducts || !policy.policy()->has_vectors()) return run_job(work);
  without_gil([&] { with_threads(0, [&] { work({}); }); });
}

Answer ask_action(const BoundPolicy& policy, const ArrayLike& belief, std::int64_t step) {
  const StateRows beliefs(belief, *policy.model(), "belief");
  PolicyQueries& queries = policy.queries();
  const Index at = to_step(step);
  if (beliefs.single()) return nb::cast(queries.action(to_sparse(beliefs.values()), at));
  const NewArray<std::int64_t> actions({beliefs.size()});
  run_batch(beliefs, policy, [&](const Interrupted& interrupted) {
    queries.answer({.beliefs = beliefs.values(),
                    .step = at,
                    .actions = actions.values,
                    .interrupted = interrupted});
  });
  return actions.array;
}

Answer ask_value(const BoundPolicy& policy, const ArrayLike& belief, std::int64_t step) {
  const StateRows beliefs(belief, *policy.model(), "belief");
  PolicyQueries& queries = policy.queries();
  const Index at = to_step(step);
  if (beliefs.single()) return nb::cast(queries.value(to_sparse(beliefs.values()), at));
  const NewArray<double> values({beliefs.size()});
  run_batch(beliefs, policy, [&](const Interrupted& interrupted) {
    queries.answer({.beliefs = beliefs.values(),
                    .step = at,
                    .values = values.values,
                    .interrupted = interrupted});
  });
  return values.array;
}

FloatArray ask_action_values(const BoundPolicy& policy, const ArrayLike& belief,
                             std::int64_t step) {
  const StateRows beliefs(belief, *policy.model(), "belief");
  PolicyQueries& queries = policy.queries();
  const Index at = to_step(step);
  const Index actions = policy.model()->actions();
  if (beliefs.single()) {
    const NewArray<double> values({actions});
    std::ranges::copy(queries.action_values(to_sparse(beliefs.values()), at),
                      values.values.begin());
    return values.array;
  }
  const NewArray<double> values({beliefs.size(), actions});
  run_job([&](const Interrupted& interrupted) {
    queries.answer({.beliefs = beliefs.values(),
                    .step = at,
                    .action_values = values.values,
                    .interrupted = interrupted});
  });
  return values.array;
}

Typed<"pinch_pomdp.results.Stage"> stage_arrays(const BoundPolicy& bound, std::int64_t step) {
  const Model& model = *bound.model();
  const Policy& policy = *bound.policy();
  if (!policy.has_vectors()) throw InputError("this kind of policy has no alpha vectors");
  const Stage& stage = policy.stages[stage_at_step(policy, to_step(step))];
  const std::size_t count = stage.nodes.size();
  const NewArray<double> vectors({count, model.states()});
  const NewArray<std::int64_t> actions({count});
  const NewArray<std::int64_t> links({count, model.observations()});
  std::ranges::fill(vectors.values, model.in_own_units(stage.outside));
  std::ranges::fill(links.values, -1);
  for (std::size_t row = 0; row < count; ++row) {
    const Node& node = stage.nodes[row];
    actions.values[row] = node.action;
    auto value = node.values.begin();
    for (const Index state : policy.blocks.states(node.block)) {
      vectors.values[row * model.states() + state] = model.in_own_units(*value++);
    }
    for (const auto& [observation, next] : node.links) {
      links.values[row * model.observations() + observation] = next;
    }
  }
  return from_package("results", "Stage")(frozen(vectors.array), frozen(actions.array),
                                          frozen(links.array));
}

BoundPolicy read_bound_policy(const std::filesystem::path& path, const SharedModel& model) {
  const PolicyUse use =
      discount_overridden(model) ? PolicyUse::kPlayAtChosenDiscount : PolicyUse::kPlay;
  PolicyFile file;
  run_job([&](const Interrupted&) { file = read_policy_file(path.string(), *model, use); });
  warn(file.warnings);
  return {model, std::move(file.policy)};
}

void write_bound_policy(const BoundPolicy& bound, const std::filesystem::path& path,
                        const std::optional<std::string>& format) {
  nb::list words;
  for (const char* word : kPolicyFormatNames) words.append(word);
  const auto word = nb::cast<std::string>(from_package("_files", "format_of")(path, format, words));
  const auto chosen = static_cast<PolicyFormat>(one_of(kPolicyFormatNames, word, "format"));
  if (bound.horizon() > 1 && (chosen == PolicyFormat::kAlpha || chosen == PolicyFormat::kAppl)) {
    warn({fmt::format("a .{} file holds only the first decision; a .json file holds all", word)});
  }
  const bool overridden = discount_overridden(bound.model());
  run_job([&](const Interrupted&) {
    write_policy(path, chosen, *bound.policy(), *bound.model(), "", overridden);
  });
}

std::string describe_policy(const BoundPolicy& bound) {
  const Policy& policy = *bound.policy();
  std::string text = "an upper bound";
  if (policy.has_vectors()) text = counted(policy.first_stage().nodes.size(), "vector");
  if (const auto* controller = std::get_if<StochasticController>(&policy.form)) {
    text = fmt::format("a stochastic controller of {}", counted(controller->nodes.size(), "node"));
  }
  if (const auto* table = std::get_if<ActionTable>(&policy.form)) {
    text = fmt::format("a learned table of {}", counted(table->rows.size(), "row"));
  }
  return fmt::format("<Policy: {} for {}{}>", text, counted(bound.model()->states(), "state"),
                     policy.finite ? fmt::format(", horizon {}", policy.stages.size()) : "");
}

template <typename Array>
auto of_first_stage(const char* field) {
  return [field](const BoundPolicy& policy) -> Array {
    return nb::getattr(policy.first_stage(), field);
  };
}

}  // namespace

std::optional<Index> BoundPolicy::horizon() const {
  return policy_->finite ? std::optional<Index>(policy_->stages.size()) : std::nullopt;
}

PolicyQueries& BoundPolicy::queries() const {
  if (!queries_) queries_ = std::make_shared<PolicyQueries>(*model_, policy_);
  return *queries_;
}

const Player& BoundPolicy::usual_player() const {
  if (!player_) player_ = policy_player(*model_, policy_);
  return *player_;
}

const nb::object& BoundPolicy::first_stage() const {
  if (!first_stage_) first_stage_ = stage_arrays(*this, 0);
  return first_stage_;
}

void bind_policies(nb::module_& module) {
  nb::class_<BoundPolicy>(module, "Policy", nb::is_final(), R"(What to do at each belief of a model.

A `belief` is a probability for each state, or a batch with one such row for each belief. With a
horizon, `step` counts the decisions already made. Values are rewards or costs, as the model's are.)")
      .def("__init__", construct_policy, "model"_a, "vectors"_a, "actions"_a,
           "A policy of your own alpha vectors, one in each row, and the action of each.")
      .def_static("read", read_bound_policy, "path"_a, "model"_a,
                  "Loads an .alpha, .pg, APPL .policy or .json file, which must fit the model.")
      .def("write", write_bound_policy, "path"_a, "format"_a = nb::none(),
           "Saves it as 'json', 'alpha', 'pg' or 'policy', by default as the suffix says.")
      .def("action", ask_action, "belief"_a, "step"_a = 0,
           "The index of the action to take; for a batch, an array of them.")
      .def("value", ask_value, "belief"_a, "step"_a = 0,
           "The value of the best vector; for a batch, an array of them.")
      .def("action_values", ask_action_values, "belief"_a, "step"_a = 0,
           "What each action is worth by looking one step ahead; for a batch, a row each.")
      .def("stage", stage_arrays, "step"_a, "The vectors, actions and links of a later step.")
      .def_prop_ro("vectors", of_first_stage<FloatArray>("vectors"), "V[vector, state].")
      .def_prop_ro("actions", of_first_stage<IntegerArray>("actions"), "Each vector's action.")
      .def_prop_ro("links", of_first_stage<IntegerArray>("links"),
                   "The vector that follows [vector, observation], or -1.")
      .def_prop_ro("model", &BoundPolicy::model)
      .def_prop_ro("horizon", &BoundPolicy::horizon, "The number of decisions, if they end.")
      .def(
          "__eq__",
          [](const BoundPolicy& bound, const BoundPolicy& other) {
            return *bound.policy() == *other.policy();
          },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const BoundPolicy& bound) { return node_count(*bound.policy()); })
      .def("__reduce__",
           [](nb::handle_t<BoundPolicy> self) -> Reduced {
             return from_package("_files", "reduce")(self);
           })
      .def("__repr__", describe_policy);
}

}  // namespace pinch::python
