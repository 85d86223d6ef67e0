#include "appl/options.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "common/arguments.hpp"
#include "common/command.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/stale_files.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/words.hpp"
#include "pinch/agent.hpp"

namespace pinch::app::appl {
namespace {

constexpr double kMostSteps = 1e9;

/// Clients write zero, a negative number or `Inf` for no limit.
Argument limit(Argument argument) {
  argument.least = -kInfinity;
  argument.most = kInfinity;
  return argument;
}

std::vector<Argument> solving_arguments(Options& options) {
  return {{"-p,--precision", &options.precision, "Stop once the bounds are this close", "GAP", 0},
          limit({"--timeout", &options.timeout, "Stop after solving for this long", "SECONDS"}),
          limit({"--memory", &options.memory, "Stop before using more memory than this", "MB"}),
          limit({"--trials", &options.trials, "Stop after this many iterations", "N"}),
          {"-o,--output", &options.output, "The policy file to write", "FILE"},
          limit({"--policy-interval", &options.policy_interval,
                 "Also write the policy so far this often", "SECONDS"}),
          {"--qmdp,--mdp", &options.qmdp, "Write the vectors of the QMDP bound instead"},
          {"--fib", &options.fib, "Write the vectors of the fast informed bound instead"}};
}

std::vector<Argument> policy_arguments(Options& options) {
  return {required({"--policy-file", &options.policy_file, "The policy to play", "FILE"}),
          one_of({"yes", "no"}, {"--lookahead", &options.lookahead,
                                 "Act by one-step look-ahead, or else by the best vector"})};
}

std::vector<Argument> simulating_arguments(Options& options) {
  return {required({"--simLen", &options.steps, "Steps in a run", "N", 1, kMostSteps}),
          required({"--simNum", &options.runs, "How many runs", "N", 1}),
          {"--srand", &options.seed, "The seed (default: the clock)", "N"},
          {"--output-file", &options.trace_file, "Write every step to this file", "FILE"},
          {"--statemap", &options.state_map, "Write the numbering of hidden states to this file",
           "FILE"}};
}

std::vector<Argument> graph_arguments(Options& options) {
  return {
      required({"--policy-graph", &options.graph_file, "The DOT file to write", "FILE"}),
      {"--graph-max-depth", &options.graph_depth, "Steps from the start; 0 for no limit", "N", 0,
       kMostSteps},
      {"--graph-max-branch", &options.graph_branches, "Edges from a node; 0 for no limit", "N", 0,
       kMostSteps},
      {"--graph-min-prob", &options.graph_probability, "Leave out less likely edges", "P", 0, 1}};
}

/// These tune APPL's own reader and search, so they have nothing to change here.
std::vector<Argument> unused_arguments(Options& options) {
  std::vector<Argument> arguments;
  for (const char* names :
       {"-f,--fast", "--randomization", "--unfactored-init", "--dump", "--dumpPolicyTrace"}) {
    arguments.push_back({.names = names, .field = &options.unused_flag, .group = ""});
  }
  for (const char* names :
       {"--trial-improvement-factor", "--overPruneThreshold", "--lowerPruneThreshold"}) {
    arguments.push_back({.names = names, .field = &options.unused_number, .group = ""});
  }
  return arguments;
}

std::vector<Argument> all_arguments(const Program& program, Options& options) {
  std::vector<Argument> all = unused_arguments(options);
  all.push_back(model_argument(options.model));
  const auto add = [&](Topic topic, std::vector<Argument> arguments) {
    for (Argument& argument : arguments) {
      if (std::ranges::count(program.topics, topic) == 0) {
        argument.required = false;
        argument.group.clear();  // Hides it.
      }
      all.push_back(std::move(argument));
    }
  };
  add(Topic::kSolving, solving_arguments(options));
  add(Topic::kPolicy, policy_arguments(options));
  add(Topic::kSimulating, simulating_arguments(options));
  add(Topic::kGraph, graph_arguments(options));
  return all;
}

std::vector<std::string> long_names(const std::vector<Argument>& arguments) {
  std::vector<std::string> found{"--help", "--version"};
  for (const Argument& argument : arguments) {
    for (const std::string_view name : split(argument.names, ",")) {
      if (name.starts_with("--")) found.emplace_back(name);
    }
  }
  return found;
}

/// Completes a unique prefix of an option, as GNU's parser does. SARSOP.jl also leaves the dashes
/// off two options.
std::string completed(const std::string& word, const std::vector<std::string>& names) {
  if (word == "graph-max-branch" || word == "graph-min-prob") return "--" + word;
  const std::string prefix = word.substr(0, word.find('='));
  const auto fits = [&](const std::string& name) { return name.starts_with(prefix); };
  if (!word.starts_with("--") || std::ranges::count_if(names, fits) != 1) return word;
  return *std::ranges::find_if(names, fits) + word.substr(prefix.size());
}

/// What `-o` names, among words that may not parse.
std::string named_output(const std::vector<std::string>& words) {
  std::string path = Options{}.output;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word == "-o" || word == "--output") {
      if (at + 1 < words.size()) path = words[++at];
    } else if (word.starts_with("--output=")) {
      path = word.substr(word.find('=') + 1);
    } else if (word.starts_with("-o")) {
      path = word.substr(2);
    }
  }
  return path;
}

bool is_policy(const std::string& path) {
  std::string head(512, '\0');
  std::error_code missing;
  if (std::filesystem::is_regular_file(path, missing)) {
    std::ifstream(path).read(head.data(), std::ssize(head));
  }
  return head.find("<Policy") != std::string::npos;
}

}  // namespace

int run(const Program& program, int argc, const char* const* argv) {
  StaleFiles stale;
  const int status = run_program(program.name, [&] {
    Options options;
    bool parsed = false;
    const auto run_body = [&] {
      parsed = true;
      const std::vector<std::filesystem::path> inputs{options.model, options.policy_file};
      if (program.result_file) {
        stale.watch({program.result_file(options)}, inputs);
        require_distinct({program.result_file(options)}, inputs);
      } else {
        require_distinct({options.trace_file, options.state_map}, inputs);
      }
      program.body(options);
      return kSuccess;
    };
    const Command command{
        .name = program.name,
        .summary = program.summary,
        .arguments = all_arguments(program, options),
        .run = run_body,
        .footer = "This is Pinch, standing in for the APPL program of the same name.",
        .last_value_wins = true};
    const std::vector<std::string> names = long_names(command.arguments);
    std::vector<std::string> words(argv, argv + argc);
    std::vector<const char*> pointers;
    for (std::string& word : words) {
      word = completed(word, names);
      pointers.push_back(word.c_str());
    }
    const int outcome = run_command(command, argc, pointers.data());
    if (!parsed && argc > 1 && program.topics == std::vector{Topic::kSolving}) {
      // On a bad command line, what follows -o may be anything, such as the model.
      if (const std::string path = named_output(words); is_policy(path)) stale.watch({path}, {});
    }
    return outcome;
  });
  if (status != kSuccess) stale.set_aside_unchanged();
  return status;
}

Player load_player(const Model& model, const Options& options) {
  // These programs have no option for the discount, so the model file's is the user's choice.
  PolicyFile file = load_policy(options.policy_file, model, PolicyUse::kPlayAtChosenDiscount);
  const bool look_ahead = options.lookahead == "yes" && !file.looked_ahead;
  return policy_player(model, std::move(file.policy),
                       look_ahead ? Play::kLookahead : Play::kVector);
}

}  // namespace pinch::app::appl
