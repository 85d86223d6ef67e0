#include <algorithm>
#include <csignal>
#include <filesystem>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "io/policies/policy_file.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/acting/scores.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/agent.hpp"
#include "pinch/commands.hpp"
#include "pinch/learning.hpp"
#include "pinch/resources.hpp"
#include "pinch/simulation.hpp"
#include "pinch/solve.hpp"

namespace pinch::app {
namespace {

struct LearnOptions {
  CommonOptions common;
  std::string method;
  std::string memory = LearningOptions().memory;
  std::int64_t episodes = LearningOptions().episodes;
  std::optional<std::int64_t> steps;
  double exploration = LearningOptions().exploration;
  double step_size = LearningOptions().step_size;
  std::string prefix;
};

/// The solver gets this long to bound what the learner could have earned.
constexpr double kSecondsForBounds = 1;

LearningOptions learning_options(const LearnOptions& options) {
  LearningOptions learning{.memory = options.memory};
  if (!options.method.empty()) {
    learning.update = options.method == "q" ? LearningRule::kQLearning : LearningRule::kMonteCarlo;
  }
  learning.episodes = options.episodes;
  learning.steps = options.steps;
  learning.exploration = options.exploration;
  learning.step_size = options.step_size;
  learning.seed = static_cast<std::uint64_t>(options.common.seed);
  learning.interrupted = interrupted;
  try {
    check_learning(learning);
  } catch (const InputError& error) {
    throw InputError(
        with_flag(with_flag(with_flag(error.what(), "memory"), "method"), "step-size"));
  }
  return learning;
}

/// The mean training return of each stretch of episodes, as CSV.
class Curve {
 public:
  explicit Curve(std::int64_t episodes)
      : stretch_(std::max<std::int64_t>(1, episodes / 200)), total_(episodes) {}

  void add(double earned) {
    sum_ += earned;
    ++episodes_;
    if (++count_ == stretch_) end_stretch();
  }

  const std::string& finish() {
    if (count_ > 0) end_stretch();
    return text_;
  }

 private:
  void end_stretch() {
    const double mean = std::exchange(sum_, 0) / static_cast<double>(std::exchange(count_, 0));
    text_ += fmt::format("{},{}\n", episodes_, mean);
    show_episodes(line_, static_cast<double>(episodes_) / static_cast<double>(total_), episodes_,
                  mean);
  }

  std::int64_t stretch_;
  std::int64_t total_;
  std::int64_t episodes_ = 0;
  std::int64_t count_ = 0;
  double sum_ = 0;
  std::string text_ = "episodes,mean_return\n";
  StatusLine line_;
};

Learned train(const Model& model, LearningOptions options, std::string& curve_text) {
  Curve curve(options.episodes);
  options.on_episode = [&](double earned) { curve.add(earned); };
  Learned learned = learn(model, options);
  curve_text = curve.finish();
  return learned;
}

/// On the optimum of episodes as long as the learner's, if the solver takes the model.
Bounds quick_bounds(const Model& model, const LearnOptions& options) {
  Request request;
  request.limits.seconds = kSecondsForBounds;
  request.limits.memory_bytes = usable_bytes();
  request.horizon = options.steps;
  try {
    return solve(model, std::move(request)).bounds.in_own_units(model);
  } catch (const InputError&) {
    return {};
  }
}

void learn_and_report(const LearnOptions& options) {
  LearningOptions learning = learning_options(options);
  // By default the names differ from those of `pinch solve`, whose policy must not be overwritten.
  const std::string prefix = output_prefix(options.prefix, options.common.model, "-learned");
  const std::string policy_file = policy_path(prefix, PolicyFormat::kJson);
  const std::string curve_file = prefix + ".curve.csv";
  require_distinct({policy_file, curve_file}, {options.common.model});
  for (const std::string& file : {policy_file, curve_file}) require_writable(file);
  const ModelFile file =
      load_model(options.common.model, options.common.discount, options.common.property);
  const Model& model = file.model;
  const double loaded = uptime();
  catch_interrupts();
  std::string curve;
  Learned learned = train(model, std::move(learning), curve);
  if (learned.episodes == 0) throw OutputError("interrupted before the first episode ended");
  if (learned.table_full) warn("the table reached its size limit; try a smaller --memory");

  const bool has_nodes = std::holds_alternative<StochasticController>(learned.policy.form);
  Training training{learned.episodes, learned.rows, has_nodes ? "node" : "row"};
  training.files = {policy_file, curve_file};
  write_policy(policy_file, PolicyFormat::kJson, learned.policy, model,
               std::filesystem::path(options.common.model).filename());
  write_file(curve_file, curve);
  // The work is saved, so from here a signal may simply end the program.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);

  const std::vector players{policy_player(model, std::move(learned.policy))};
  const Simulation greedy =
      simulate(model, players,
               {.steps = learned.steps, .seed = static_cast<std::uint64_t>(options.common.seed)});
  const double seconds = uptime() - loaded;
  if (!interrupted()) training.optimum = quick_bounds(model, options);
  const Scores scores{.scores = {player_score(policy_file, greedy, 0, model)},
                      .objective = model.data().objective,
                      .episodes = greedy.returns[0].count(),
                      .steps = learned.steps,
                      .interrupted = learned.episodes < options.episodes,
                      .load_seconds = loaded,
                      .seconds = seconds,
                      .training = training};
  fmt::print("{}", options.common.json ? as_json(scores) : as_text(scores));
}

int run(const LearnOptions& options) {
  with_threads(static_cast<int>(options.common.threads), [&] { learn_and_report(options); });
  return kSuccess;
}

}  // namespace

Command learn_command() {
  const auto options = std::make_shared<LearnOptions>();
  return {
      .name = "learn",
      .summary = "Learn a policy by trial and error, treating the model as a black box",
      .arguments = with_common_arguments(
          options->common,
          {one_of(
               {"q", "mc"},
               {"-m,--method", &options->method,
                "One-step Q-learning (the default), or every-visit Monte Carlo control", "NAME"}),
           {"--memory", &options->memory,
            "What the agent goes by: observation (the last one), window:N (the last N),\n"
            "bits:N (the last one and N bits that it writes), belief or belief:N (in Nths).\n"
            "Or it learns what to remember: suffix (histories as long as they help),\n"
            "nodes:N (a controller), predictive or predictive:K (at most K forecasts)",
            "KIND"},
           {"--episodes", &options->episodes, "How many to learn from", "N", 1, 1e15},
           {"--steps", &options->steps, "Per episode (default: enough that more would not matter)",
            "N", 1, 1e7},
           {"--exploration", &options->exploration, "The chance of a random action", "P", 0, 1},
           {"--step-size", &options->step_size, "How far a value moves to its target", "A", 0, 1},
           {"-o,--output", &options->prefix,
            "Write PREFIX.json and PREFIX.curve.csv (default: the model's stem and -learned)",
            "PREFIX"}}),
      .run = [options] { return run(*options); }};
}

}  // namespace pinch::app
