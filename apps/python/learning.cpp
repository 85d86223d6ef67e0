// `fit`, `log_likelihood` and `learn`: models from logs, and policies from practice.
#include "pinch/learning.hpp"

#include <array>
#include <atomic>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "base/memory.hpp"
#include "bindings.hpp"
#include "common/default_seconds.hpp"
#include "job.hpp"
#include "pinch/fit.hpp"
#include "policies.hpp"

namespace pinch::python {
namespace {

EpisodeLog to_log(nb::handle given, const Model* model, std::optional<std::size_t> memory_bytes) {
  LogOptions options{model, memory_bytes};
  std::filesystem::path path;
  nb::object file;
  if (!nb::try_cast(given, path)) {
    file = from_package("_logs", "as_csv")(given);
    path = fmt::format("/dev/fd/{}", nb::cast<int>(file.attr("fileno")()));
    options.name = "<table>";
  }
  EpisodeLog log;
  try {
    run_job([&](const Interrupted&) { log = read_log(path, options); });
  } catch (...) {
    if (file) file.attr("close")();
    throw;
  }
  if (file) file.attr("close")();
  warn(log.warnings);
  return log;
}

FloatArray to_float_array(const std::vector<double>& values) {
  const NewArray<double> made({values.size()});
  std::ranges::copy(values, made.values.begin());
  return made.array;
}

nb::object likelihoods_object(const LogLikelihoods& part) {
  return from_package("results", "LogLikelihoods")(part.episodes, part.steps, part.before,
                                                   part.after);
}

nb::object fit_object(FitResult result) {
  const auto name = [](const Names& names, Index index) {
    return index == kNone ? nb::none() : nb::object(to_text(names[index]));
  };
  nb::list thin;
  for (const ThinRow& row : result.thin_rows) {
    thin.append(from_package("results", "ThinRow")(
        to_text(to_string(row.table)), name(result.model.data().actions, row.action),
        name(result.model.data().states, row.state), row.visits));
  }
  return from_package("results", "Fit")(
      "model"_a = nb::cast(std::move(result.model)), "fitted"_a = likelihoods_object(result.fitted),
      "held_out"_a = result.held_out ? likelihoods_object(*result.held_out) : nb::none(),
      "stop_reason"_a = to_text(to_string(result.stop_reason)), "seconds"_a = result.seconds,
      "thin_rows"_a = thin, "trace"_a = to_float_array(result.trace));
}

template <typename Start>
nb::object watch_fitting(const EpisodeLog& log, const Start& start, FitOptions options,
                         std::int64_t threads, std::optional<bool> progress) {
  const StatusLine line(progress);
  std::atomic<std::int64_t> iteration = 0;
  std::atomic<double> likelihood = 0;
  options.on_progress = [&](const FitProgress& now) {
    iteration = now.iteration;
    likelihood = now.log_likelihood;
  };
  const auto tick = [&] {
    line.show(to_text(
        fmt::format("iteration {}  log-likelihood {:.3f}", iteration.load(), likelihood.load())));
  };
  std::optional<FitResult> result;
  const auto work = [&](const Interrupted& interrupted) {
    options.limits.interrupted = interrupted;
    result.emplace(fit(log, start, options));
  };
  try {
    run_job(work, {threads, tick});
  } catch (const nb::python_error& error) {
    if (!result) throw;
    raise_with_result(error.value(), fit_object(std::move(*result)));
  }
  return fit_object(std::move(*result));
}

Typed<"pinch_pomdp.results.Fit"> fit_log(
    const Typed<"typing.Any">& log, const Model* model, std::optional<std::int64_t> states,
    const std::vector<std::string>& hold, double prior, std::int64_t guesses,
    std::optional<double> discount, const std::optional<std::string>& objective,
    bool reward_evidence, double held_out, double tolerance, double time_limit,
    std::optional<double> memory_limit, std::optional<std::int64_t> max_iterations,
    std::uint64_t seed, std::int64_t threads, std::optional<bool> progress) {
  if ((model != nullptr) == states.has_value()) throw InputError("give either `model` or `states`");
  if (states && (!hold.empty() || prior != 0))
    throw InputError("`hold` and `prior` need a `model`");
  if (!states && (discount || objective)) {
    throw InputError("`discount` and `objective` are for `states`; a model has its own");
  }
  FitOptions options{.tolerance = tolerance,
                     .held_out = held_out,
                     .reward_evidence = reward_evidence,
                     .seed = seed};
  if (within<double>(time_limit, "time_limit", 0) > 0) options.limits.seconds = time_limit;
  options.limits.iterations = within<std::int64_t>(max_iterations, "max_iterations", 0);
  std::optional<double> megabytes = within<double>(memory_limit, "memory_limit", 1);
  if (megabytes) *megabytes += static_cast<double>(resident_bytes() >> 20);
  options.limits.memory_bytes = allowed_bytes(megabytes);
  const auto read = [&] { return to_log(log, model, options.limits.memory_bytes); };

  if (model != nullptr) {
    FromModel start{.model = *model, .prior = prior};
    for (const std::string& table : hold) start.hold.push_back(model_table(table));
    return watch_fitting(read(), start, options, threads, progress);
  }
  constexpr std::array kObjectives{"reward", "cost"};
  const FromGuesses start{
      within<Index>(states.value_or(0), "states", 1, 1e6),
      within<Index>(guesses, "guesses", 1, 1e4), discount.value_or(FromGuesses().discount),
      static_cast<Objective>(one_of(kObjectives, objective.value_or("reward"), "objective"))};
  return watch_fitting(read(), start, options, threads, progress);
}

double score_log(const Typed<"typing.Any">& given, const Model& model) {
  const EpisodeLog log = to_log(given, &model, std::nullopt);
  double total = 0;
  run_job([&](const Interrupted&) { total = log_likelihood(log, model); });
  return total;
}

Typed<"pinch_pomdp.results.Learned"> learn_policy(
    const SharedModel& model, const std::string& memory, std::int64_t episodes,
    const std::optional<std::string>& method, std::optional<std::int64_t> steps, double exploration,
    double step_size, std::uint64_t seed, std::int64_t threads, std::optional<bool> progress) {
  constexpr std::array kRules{"q", "mc"};
  LearningOptions options{.memory = memory};
  if (method) options.update = static_cast<LearningRule>(one_of(kRules, *method, "method"));
  options.episodes = episodes;
  options.steps = within<Index>(steps, "steps", 1, 1e7);
  options.exploration = exploration;
  options.step_size = step_size;
  options.seed = seed;
  std::vector<double> returns;
  std::atomic<std::int64_t> played = 0;
  options.on_episode = [&](double earned) {
    returns.push_back(earned);
    ++played;
  };

  const StatusLine line(progress);
  Learned learned;
  const auto result = [&] {
    if (learned.table_full) warn({"the table reached its size limit; try a smaller memory"});
    return from_package("results", "Learned")(BoundPolicy(model, std::move(learned.policy)),
                                              learned.rows, learned.steps, to_float_array(returns));
  };
  const auto work = [&](const Interrupted& interrupted) {
    options.interrupted = interrupted;
    learned = learn(*model, options);
  };
  const auto tick = [&] {
    line.show(to_text(fmt::format("episode {} of {}", played.load(), episodes)));
  };
  try {
    run_job(work, {threads, tick});
  } catch (const nb::python_error& error) {
    if (learned.episodes == 0) throw;
    raise_with_result(error.value(), result());
  }
  return result();
}

}  // namespace

void bind_learning(nb::module_& module) {
  module.def("fit", fit_log, "log"_a, "model"_a.none() = nb::none(), nb::kw_only(),
             "states"_a = nb::none(), "hold"_a = nb::tuple(), "prior"_a = 0.0,
             "guesses"_a = FromGuesses().guesses, "discount"_a = nb::none(),
             "objective"_a = nb::none(), "reward_evidence"_a = true,
             "held_out"_a = FitOptions().held_out, "tolerance"_a = FitOptions().tolerance,
             "time_limit"_a = kDefaultSeconds, "memory_limit"_a = nb::none(),
             "max_iterations"_a = nb::none(), "seed"_a = 0, "threads"_a = 0,
             "progress"_a = nb::none(), R"(Estimates a model from episodes, by Baum-Welch.

Args:
    log: The path of a CSV file, or a mapping, data frame or record array, with the columns
        episode, action, observation and perhaps reward.
    model: Starts from this one, and keeps its names and its probabilities of zero.
    states: Starts instead from `guesses` random models with this many states.
    hold: Tables of the model to leave alone: 'start', 'transitions', 'observations', 'rewards'.
    prior: Each row of the model counts as this many steps of the log.
    discount, objective: For `states`; by default 0.95 and 'reward', or else 'cost'.
    reward_evidence: Whether rewards, if they take few values, help to tell the states apart.
    held_out: The share of the episodes that are only scored.
    tolerance: Stops once an iteration gains less log-likelihood than this for each step.
    time_limit, memory_limit: In seconds, where 0 means none, and in further megabytes.)");
  module.def("log_likelihood", score_log, "log"_a, "model"_a,
             "The logarithm of the chance of a log's observations, given its actions.");
  module.def("learn", learn_policy, "model"_a, "memory"_a = LearningOptions().memory,
             "episodes"_a = LearningOptions().episodes, nb::kw_only(), "method"_a = nb::none(),
             "steps"_a = nb::none(), "exploration"_a = LearningOptions().exploration,
             "step_size"_a = LearningOptions().step_size, "seed"_a = 0, "threads"_a = 0,
             "progress"_a = nb::none(),
             R"(Learns a policy by trial and error, with the model as a black box.

Args:
    memory: 'observation', 'window:N', 'bits:N' or 'belief[:N]'; or, to learn what to remember,
        'suffix[:N]', 'nodes:N' or 'predictive[:K]'.
    method: For the first four, 'q' for Q-learning (the default) or 'mc' for Monte Carlo.
    steps: In each episode; by default so many that more would not matter.
    exploration: The chance of a random action.)");
}

}  // namespace pinch::python
