#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/commands.hpp"
#include "pinch/explanation.hpp"
#include "pinch/resources.hpp"

namespace pinch::app {
namespace {

const ExplainOptions kUsual;

struct ExplainArguments {
  CommonOptions common;
  std::string policy;
  std::string play;
  std::int64_t depth = kUsual.depth;
  double least_probability = kUsual.least_probability;
  std::optional<std::int64_t> steps;
  std::int64_t episodes = kUsual.episodes;
  double time_limit = kUsual.seconds.value_or(0);
  bool no_information = false;
};

ExplainOptions options_of(const ExplainArguments& given) {
  ExplainOptions options;
  if (!given.play.empty()) {
    options.play = given.play == "vector"      ? Play::kVector
                   : given.play == "lookahead" ? Play::kLookahead
                                               : Play::kController;
  }
  options.depth = static_cast<Index>(given.depth);
  options.least_probability = given.least_probability;
  options.steps = given.steps;
  options.episodes = given.episodes;
  options.seed = static_cast<std::uint64_t>(given.common.seed);
  options.information = !given.no_information;
  options.seconds = given.time_limit > 0 ? std::optional(given.time_limit) : std::nullopt;
  options.interrupted = interrupted;
  return options;
}

int run(const ExplainArguments& given) {
  const CommonOptions& common = given.common;
  with_threads(static_cast<int>(common.threads), [&] {
    const ModelFile file = load_model(common.model, common.discount, common.property);
    const auto policy = std::make_shared<const Policy>(
        load_policy(given.policy, file.model, to_play(common.discount)).policy);
    catch_interrupts();
    const Explanation explanation = explain(file.model, policy, options_of(given));
    fmt::print("{}", (common.json ? explanation_json : explanation_text)(file.model, explanation));
  });
  return kSuccess;
}

}  // namespace

Command explain_command() {
  const auto given = std::make_shared<ExplainArguments>();
  const std::vector<Argument> own{
      required(
          {"--policy", &given->policy, "An .alpha, .pg, APPL .policy or Pinch .json file", "FILE"}),
      one_of({"vector", "lookahead", "controller"},
             {"--play", &given->play,
              "How to play alpha vectors (default: controller if they have links, or else vector)",
              "WAY"}),
      {"--depth", &given->depth, "The number of decisions in the tree", "N", 1, 1000},
      {"--least-probability", &given->least_probability,
       "Leave less likely histories out of the tree", "P", 0, 1},
      {"--steps", &given->steps, "Count outcomes over this many steps (default: as for simulate)",
       "N", 1, 1e9},
      {"--episodes", &given->episodes, "How many to sample, where outcomes cannot be exact", "N",
       1},
      {"--time-limit", &given->time_limit,
       "Seconds for each solve behind the value of information; 0 means no limit", "S", 0},
      {"--no-information", &given->no_information, "Leave the value of information out"}};
  return {.name = "explain",
          .summary = "Say what a policy does and why: thresholds, a decision tree and outcomes",
          .arguments = with_common_arguments(given->common, own),
          .run = [given] { return run(*given); }};
}

}  // namespace pinch::app
