#include "pinch/solving/solve_options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/models/values.hpp"
#include "pinch/certificate.hpp"
#include "pinch/errors.hpp"
#include "pinch/policy_file.hpp"
#include "pinch/solve.hpp"
#include "pinch/solving/checkpoint.hpp"
#include "pinch/solving/outputs.hpp"

namespace pinch::app {
namespace {

/// Methods may share an option's name, each with its own default.
void add_method_arguments(SolveOptions& options, std::vector<Argument>& arguments) {
  // For each option, its descriptions and the methods that each one fits.
  std::map<std::string, std::map<std::string, std::string>> uses;
  for (const Method& method : all_methods()) {
    for (const MethodOption& option : method.options) {
      std::string& names = uses[std::string(option.name)][fmt::format(
          "{} ({}; default {})", option.help, option.accepts, option.initial)];
      (names += names.empty() ? "" : ", ") += method.name;
    }
  }
  for (const auto& [name, descriptions] : uses) {
    std::string help;
    for (const auto& [description, methods] : descriptions) {
      help += fmt::format("{}{}: {}", help.empty() ? "" : "\n", methods, description);
    }
    arguments.push_back({.names = "--" + name,
                         .field = &options.method_options[name],
                         .help = help,
                         .value_name = "VALUE",
                         .group = "Options of single methods"});
  }
}

}  // namespace

bool SolveOptions::certify() const {
  const auto names = [&](const char* format) { return std::ranges::count(formats, format) > 0; };
  return checkpoint || names("certificate") || (!resume.empty() && !max_nodes && !names("none"));
}

std::vector<Argument> solve_arguments(SolveOptions& options) {
  std::vector<Argument> arguments{
      {.names = "--gap",
       .field = &options.gap,
       .help = "Stop once upper - lower is this small, such as 0.01 or 1%\n"
               "(default: follows the model)",
       .value_name = "G",
       .least = 0,
       .share = &options.relative_gap},
      {"--time-limit", &options.time_limit,
       "Stop in time to finish within this many seconds; 0 means never\n"
       "(default: 60, but none for exact methods)",
       "S", 0},
      {"--memory-limit", &options.memory_limit,
       "Stop before using more megabytes (default: 80% of what is free)", "MB", 1, 1e9},
      {"--max-iterations", &options.max_iterations, "Stop after this many iterations", "N", 1},
      {"--horizon", &options.horizon,
       "Plan for this many decisions (default: the model's, or unending)", "H", 1, kLongestHorizon},
      {"--max-nodes", &options.max_nodes,
       "Shrink the policy to a controller of at most this many nodes", "N", 1, 1e6},
      discount_argument(options.discount),
      property_argument(options.property),
      {"--terminal-values", &options.terminal_values,
       "An .alpha file that values the belief after the last step", "FILE"},
      {"--beliefs", &options.beliefs, "The beliefs to work on, one per line", "FILE"},
      {"--checkpoint", &options.checkpoint,
       "Save PREFIX.certificate this often, and carry on from it if it is there", "S", 1e-3},
      threads_argument(options.threads),
      {"--seed", &options.seed, "For methods that sample", "N", 0},
      comma_separated(
          one_of(format_names(), {"--format", &options.formats,
                                  "The policy files to write (default: alpha,pg)", "F,..."}))};
  add_method_arguments(options, arguments);
  return arguments;
}

std::string describe_methods() {
  std::string text = "Methods:";
  for (const Method& method : all_methods()) {
    text += fmt::format("\n  {:<17}{}", method.name, method.summary);
  }
  return text;
}

Method configured_method(const SolveOptions& options) {
  Method method = find_method(options.method);
  for (const auto& [name, value] : options.method_options) {
    try {
      if (!value.empty()) method.set(name, value);
    } catch (const InputError& error) {
      throw InputError(with_flag(error.what(), name));
    }
  }
  return method;
}

SolveOptions options_for(const std::string& method, SolveOptions options) {
  options.method = method;
  const Method found = find_method(method);
  std::erase_if(options.method_options, [&](const auto& given) {
    return std::ranges::count(found.options, given.first, &MethodOption::name) == 0;
  });
  return options;
}

void check_method_options(const std::vector<std::string>& methods, const SolveOptions& options) {
  std::map<std::string, std::string> untaken = options.method_options;
  for (const std::string& method : methods) {
    for (const MethodOption& option : configured_method(options_for(method, options)).options) {
      untaken.erase(std::string(option.name));
    }
  }
  for (const auto& [name, value] : untaken) {
    if (!value.empty()) {
      throw InputError(fmt::format("none of these methods has an option --{}", name));
    }
  }
}

Request make_request(const SolveOptions& options, const Model& model) {
  Request request{
      .limits = {.gap = options.gap,
                 .relative_gap = options.relative_gap,
                 .memory_bytes = allowed_bytes(options.memory_limit),
                 .iterations = options.max_iterations,
                 .interrupted = interrupted},
      .horizon = options.horizon ? std::optional<Index>(options.horizon) : model.data().horizon,
      .seed = static_cast<std::uint64_t>(options.seed)};
  if (!options.terminal_values.empty()) {
    request.terminal_values = read_terminal_values(options.terminal_values, model);
  }
  if (!options.beliefs.empty()) request.beliefs = read_beliefs(options.beliefs, model);
  request.certify = options.certify();
  request.checkpoint_seconds = options.checkpoint.value_or(kInfinity);
  if (!options.resume.empty()) {
    try {
      request.resume = read_verified(options.resume, model, request);
    } catch (const Refuted& reason) {
      throw InputError(fmt::format("cannot resume from {}: {}", options.resume, reason.what()));
    }
  }
  if (verbosity() == Verbosity::kVerbose) request.on_decision = log_step;
  return request;
}

std::optional<double> seconds_left(const SolveOptions& options, const Method& method,
                                   double started) {
  const double seconds = options.time_limit.value_or(method.traits.exact ? 0 : kDefaultSeconds);
  if (seconds == 0) return std::nullopt;
  return std::max(0.0, started + seconds - uptime());
}

}  // namespace pinch::app
