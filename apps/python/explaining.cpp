// `explain`, `policy_graph` and `c_header`: a policy for people to read, and for devices to run.
#include "bindings.hpp"
#include "job.hpp"
#include "pinch/c_header.hpp"
#include "pinch/explanation.hpp"
#include "players.hpp"
#include "policies.hpp"

namespace pinch::python {
namespace {

/// Throws an `InputError` if it is of no use in this model.
const std::shared_ptr<const Policy>& policy_in(const SharedModel& model,
                                               nb::handle_t<BoundPolicy> policy) {
  to_player(policy, model);
  return nb::cast<const BoundPolicy&>(policy).policy();
}

Typed<"pinch_pomdp.explanation.Explanation"> explain_policy(
    const SharedModel& model, nb::handle_t<BoundPolicy> given,
    const std::optional<std::string>& play, std::int64_t depth, double least_probability,
    std::optional<std::int64_t> steps, std::int64_t episodes, std::uint64_t seed, bool information,
    std::optional<double> time_limit, std::int64_t threads) {
  const std::shared_ptr<const Policy> policy = policy_in(model, given);
  ExplainOptions options;
  if (play) options.play = to_play(*play);
  options.depth = within<Index>(depth, "depth", 1, 1000);
  options.least_probability = within<double>(least_probability, "least_probability", 0, 1);
  options.steps = within<Index>(steps, "steps", 1, 1e9);
  options.episodes = within<std::int64_t>(episodes, "episodes", 1);
  options.seed = seed;
  options.information = information;
  options.seconds = within<double>(time_limit, "time_limit", 0);

  std::string json;
  std::string text;
  std::string html;
  run_job(
      [&](const Interrupted& interrupted) {
        options.interrupted = interrupted;
        const Explanation explanation = explain(*model, policy, options);
        json = explanation_json(*model, explanation);
        text = explanation_text(*model, explanation);
        html = explanation_html(*model, explanation);
      },
      {threads});
  return from_package("explanation", "from_json")(to_text(json), to_text(text), to_text(html));
}

nb::str graph_text(const SharedModel& model, nb::handle_t<BoundPolicy> given,
                   std::int64_t max_nodes) {
  const std::shared_ptr<const Policy> policy = policy_in(model, given);
  const auto most = within<Index>(max_nodes, "max_nodes", 1, 1000);
  std::string dot;
  run_job([&](const Interrupted&) { dot = policy_graph(*model, policy, most); });
  return to_text(dot);
}

nb::str header_text(const SharedModel& model, nb::handle_t<BoundPolicy> given,
                    const std::string& name) {
  const std::shared_ptr<const Policy> policy = policy_in(model, given);
  std::string header;
  run_job([&](const Interrupted&) { header = c_header(*model, policy, name); });
  return to_text(header);
}

}  // namespace

void bind_explaining(nb::module_& module) {
  const ExplainOptions usual;
  module.def("explain", explain_policy, "model"_a, "policy"_a, nb::kw_only(), "play"_a = nb::none(),
             "depth"_a = usual.depth, "least_probability"_a = usual.least_probability,
             "steps"_a = nb::none(), "episodes"_a = usual.episodes, "seed"_a = 0,
             "information"_a = true, "time_limit"_a.none() = usual.seconds, "threads"_a = 0,
             R"(Says what a policy does and why. Print the result, or show it in a notebook.

Args:
    play: "vector", "lookahead" or "controller"; by default the last, if the policy has links.
    depth: The number of decisions in the tree.
    least_probability: Of a history in the tree.
    steps: In an episode, as for `simulate`.
    episodes: How many to sample, where outcomes cannot be exact.
    seed: Fixes that sample.
    information: Whether to solve the model with the state seen, and with nothing seen.
    time_limit: Seconds for each of those two solves; None for no limit.
    threads: The most to use; 0 means one for each core.)");
  module.def("policy_graph", graph_text, "model"_a, "policy"_a, "max_nodes"_a = kDefaultGraphNodes,
             "The nodes of a controller that are nearest to its start, in Graphviz's language.");
  module.def("c_header", header_text, "model"_a, "policy"_a, "name"_a,
             "A controller as C99: `NAME_start()`, `NAME_action(node)` and\n"
             "`NAME_next(node, observation)`.");
}

}  // namespace pinch::python
