#include <algorithm>
#include <csignal>
#include <filesystem>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "agents/learning/learner.hpp"
#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "io/policies/json.hpp"
#include "io/policies/policy_file.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/scores.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/agent.hpp"
#include "pinch/commands.hpp"
#include "pinch/resources.hpp"
#include "pinch/simulation.hpp"

namespace pinch::app {
namespace {

struct LearnOptions {
  CommonOptions common;
  std::string method = "q";
  std::string memory = "observation";
  std::int64_t episodes = LearningOptions().episodes;
  std::optional<std::int64_t> steps;
  double exploration = LearningOptions().exploration;
  double step_size = LearningOptions().step_size;
  std::string prefix;
};

Recall parse_memory(std::string_view text) {
  if (text == "observation") return {Recall::kWindow, 1};
  if (text == "belief") return {Recall::kBelief, 20};
  for (const Recall::Kind kind : {Recall::kWindow, Recall::kBits, Recall::kBelief}) {
    const std::string head = fmt::format("{}:", kRecallWords.at(kind));
    if (!text.starts_with(head)) continue;
    const Index size = digits_below(largest_size(kind) + 1, text.substr(head.size()));
    if (size > 0 && size != kNone) return {kind, size};
    throw InputError(fmt::format("--memory {}N needs a whole number from 1 to {}, not {}", head,
                                 largest_size(kind), quote(text.substr(head.size()))));
  }
  throw InputError(fmt::format(
      "--memory must be observation, window:N, bits:N, belief or belief:N, not {}", quote(text)));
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

LearnedTable train(const Model& model, const LearnOptions& options, std::string& curve_text) {
  Curve curve(options.episodes);
  LearnedTable learned = learn(model, {.update = options.method == "q" ? LearningRule::kQLearning
                                                                       : LearningRule::kMonteCarlo,
                                       .recall = parse_memory(options.memory),
                                       .episodes = options.episodes,
                                       .steps = options.steps,
                                       .exploration = options.exploration,
                                       .step_size = options.step_size,
                                       .seed = static_cast<std::uint64_t>(options.common.seed),
                                       .on_episode = [&](double earned) { curve.add(earned); },
                                       .interrupted = interrupted});
  curve_text = curve.finish();
  return learned;
}

void learn_and_report(const LearnOptions& options) {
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
  LearnedTable learned = train(model, options, curve);
  if (learned.episodes == 0) throw OutputError("interrupted before the first episode ended");
  if (learned.table_full) warn("the table reached its size limit; try a smaller --memory");

  const Training training{learned.episodes, learned.table.rows.size(), {policy_file, curve_file}};
  Policy policy = policy_of_form(model.states(), std::move(learned.table));
  write_policy(policy_file, PolicyFormat::kJson, policy, model,
               std::filesystem::path(options.common.model).filename());
  write_file(curve_file, curve);
  // The work is saved, so from here a signal may simply end the program.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);

  const std::vector players{policy_player(model, std::move(policy))};
  const Simulation greedy =
      simulate(model, players,
               {.steps = learned.steps, .seed = static_cast<std::uint64_t>(options.common.seed)});
  const Scores scores{.scores = {player_score(policy_file, greedy, 0, model)},
                      .objective = model.data().objective,
                      .episodes = greedy.returns[0].count(),
                      .steps = learned.steps,
                      .interrupted = learned.episodes < options.episodes,
                      .load_seconds = loaded,
                      .seconds = uptime() - loaded,
                      .training = training};
  fmt::print("{}", options.common.json ? as_json(scores) : as_text(scores));
}

int run(const LearnOptions& options) {
  parse_memory(options.memory);
  if (options.step_size == 0) throw InputError("--step-size must be above 0");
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
          {one_of({"q", "mc"}, {"-m,--method", &options->method,
                                "One-step Q-learning, or every-visit Monte Carlo control", "NAME"}),
           {"--memory", &options->memory,
            "What the agent goes by: observation (the last one), window:N (the last N),\n"
            "bits:N (the last one and N bits that it writes), belief or belief:N (in Nths)",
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
