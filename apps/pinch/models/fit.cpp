#include "pinch/fit.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "common/arguments.hpp"
#include "common/default_seconds.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "pinch/commands.hpp"
#include "pinch/models/fit_report.hpp"
#include "pinch/models/output.hpp"

namespace pinch::app {
namespace {

struct FitArguments {
  std::string log;
  std::string model;
  std::string property;
  std::optional<std::int64_t> states;
  std::optional<std::int64_t> guesses;
  std::optional<double> discount;
  bool costs = false;
  bool observations_only = false;
  std::vector<std::string> hold;
  double prior = 0;
  bool score = false;
  double held_out = FitOptions().held_out;
  double tolerance = FitOptions().tolerance;
  double time_limit = kDefaultSeconds;
  std::optional<double> memory_limit;
  std::optional<std::int64_t> max_iterations;
  std::int64_t seed = 0;
  std::int64_t threads = 0;
  bool json = false;
  Destination output;
};

void refuse_if(bool fault, const char* message) {
  if (fault) throw InputError(message);
}

void check(const FitArguments& given) {
  refuse_if(given.model.empty() == !given.states, "give either --model or --states");
  refuse_if(given.states && (given.score || !given.hold.empty() || given.prior > 0),
            "--score, --hold and --prior need --model");
  refuse_if(!given.states && (given.costs || given.guesses),
            "--costs and --guesses are for --states; a model states its own values");
  refuse_if(given.score && !given.output.path.empty(), "--score writes no model, so takes no -o");
  refuse_if(!given.score && given.output.path.empty(),
            "give -o FILE for the fitted model, or --score to score the model as it is");
  refuse_if(given.output.path == "-", "-o needs a file, since the report goes to standard output");
  refuse_if(given.log == "-" && given.model == "-", "only one file can be standard input");
  refuse_if(given.held_out == 1, "--held-out must be below 1");
  if (given.score) return;
  given.output.format();
  require_distinct({given.output.path}, {given.log, given.model});
  require_writable(given.output.path);
}

FitResult fit_as_asked(const FitArguments& given, const EpisodeLog& log, const Model* model,
                       std::size_t memory_bytes) {
  StatusLine line;
  FitOptions options{.tolerance = given.tolerance,
                     .held_out = given.held_out,
                     .reward_evidence = !given.observations_only,
                     .seed = static_cast<std::uint64_t>(given.seed)};
  if (given.time_limit > 0) options.limits.seconds = given.time_limit - uptime();
  options.limits.memory_bytes = memory_bytes;
  options.limits.iterations = given.max_iterations;
  options.limits.interrupted = interrupted;
  options.on_progress = [&](const FitProgress& progress) {
    const bool verbose = verbosity() == Verbosity::kVerbose;
    if (!verbose && !line.due()) return;
    const std::string text =
        fmt::format("{}iteration {}  log-likelihood {:.3f}",
                    model != nullptr ? "" : fmt::format("guess {}  ", progress.guess + 1),
                    progress.iteration, progress.log_likelihood);
    verbose ? log_step(text) : line.show(text);
  };
  if (model != nullptr) {
    FromModel start{.model = *model, .prior = given.prior};
    for (const std::string& table : given.hold) start.hold.push_back(model_table(table));
    return fit(log, start, options);
  }
  FromGuesses start{.states = static_cast<Index>(given.states.value_or(0))};
  start.guesses = static_cast<Index>(given.guesses.value_or(start.guesses));
  start.discount = given.discount.value_or(start.discount);
  if (given.costs) start.objective = Objective::kCost;
  if (log.rewards.empty()) warn("the log has no rewards, so the model's are all zero");
  return fit(log, start, options);
}

void fit_and_report(const FitArguments& given) {
  const std::size_t memory_bytes = allowed_bytes(given.memory_limit);
  std::optional<ModelFile> file;
  if (!given.model.empty()) file = load_model(given.model, given.discount, given.property);
  const Model* model = file ? &file->model : nullptr;
  if (model != nullptr && !given.score) {
    // A format that cannot hold the model should say so before the work is done.
    write_model(*model, given.output.model_format(), [](std::string_view) {});
  }
  const EpisodeLog log = read_log(given.log, {model, memory_bytes});
  std::ranges::for_each(log.warnings, warn);
  FitReport report{.log = log, .load_seconds = uptime(), .file = given.output.path};

  std::optional<FitResult> result;
  if (model != nullptr && given.score) {
    report.log_likelihood = log_likelihood(log, *model);
  } else {
    catch_interrupts();
    report.result = &result.emplace(fit_as_asked(given, log, model, memory_bytes));
    report.log_likelihood = result->fitted.after;
  }
  report.seconds = uptime() - report.load_seconds;
  if (result) given.output.write(result->model);
  fmt::print("{}", given.json ? as_json(report) : as_text(report));
}

std::vector<Argument> start_arguments(FitArguments& given) {
  return {
      required({"LOG", &given.log,
                "CSV with the columns episode, action, observation and perhaps reward;\n"
                "plain or gzipped, or - for standard input"}),
      {"--model", &given.model, "Start from this model, and keep its names and zeros", "FILE"},
      comma_separated(
          one_of({"start", "transitions", "observations", "rewards"},
                 {"--hold", &given.hold, "Tables of the model to leave alone", "T,..."})),
      {"--prior", &given.prior, "Count each row of the model as this many steps", "W", 0, 1e15},
      {"--score", &given.score, "Print the model's log-likelihood, and fit nothing"},
      {"--states", &given.states, "Start from random models with this many states", "N", 1, 1e6},
      {"--guesses", &given.guesses,
       fmt::format("How many random models to try (default: {})", FromGuesses().guesses), "N", 1,
       1e4},
      {"--costs", &given.costs, "With --states: the reward column holds costs"},
      {"--observations-only", &given.observations_only, "Take no reward as evidence of the state"},
      {"--discount", &given.discount,
       fmt::format("Of the fitted model (default: the model's, or {})", FromGuesses().discount),
       "D", 0, 1},
      property_argument(given.property)};
}

std::vector<Argument> run_arguments(FitArguments& given) {
  return {
      {"--held-out", &given.held_out, "The share of the episodes that are only scored", "P", 0, 1},
      {"--tolerance", &given.tolerance,
       "Stop once an iteration gains less log-likelihood than this for each step", "T", 0},
      {"--max-iterations", &given.max_iterations, "Stop each guess after this many iterations", "N",
       0},
      {"--time-limit", &given.time_limit, "Finish within this many seconds; 0 means never", "S", 0},
      {"--memory-limit", &given.memory_limit,
       "Refuse a fit that needs more megabytes (default: 80% of what is free)", "MB", 1, 1e9},
      {"--seed", &given.seed, "Chooses the guesses and the held-out episodes", "N", 0},
      threads_argument(given.threads),
      json_argument(given.json)};
}

}  // namespace

Command fit_command() {
  const auto given = std::make_shared<FitArguments>();
  given->output.path.clear();
  std::vector<Argument> output = given->output.arguments("-o,--output", {"pomdp", "pomdpx"});
  output[0].help = "The model file to write";
  return {.name = "fit",
          .summary = "Estimate a model from a log of episodes",
          .arguments = start_arguments(*given) + std::move(output) + run_arguments(*given),
          .run = [given] {
            check(*given);
            with_threads(static_cast<int>(given->threads), [&] { fit_and_report(*given); });
            return kSuccess;
          }};
}

}  // namespace pinch::app
