#include <algorithm>
#include <array>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/program.hpp"
#include "pinch/commands.hpp"
#include "pinch/resources.hpp"
#include "pinch/solving/display.hpp"
#include "pinch/solving/solve_file.hpp"

namespace pinch::app {
namespace {

constexpr const char* kExamples = R"(
Examples:
  pinch solve model.pomdp                             solve for up to a minute
  pinch solve model.pomdp --gap 1% --time-limit 10    stop sooner
  pinch solve model.pomdp --horizon 40 --discount 1   plan for 40 decisions
  pinch solve model.pomdp --max-nodes 10 -o small     write a controller of 10 nodes
  pinch solve model.drn --property 'Pmax=? [ F "goal" ]'
)";

/// Leaves in the first group of the help only what most runs need.
void set_rare_options_apart(std::vector<Argument>& arguments) {
  constexpr std::array<std::string_view, 9> kEveryday{"-o,--output",  "--json",    "--gap",
                                                      "--time-limit", "--horizon", "--max-nodes",
                                                      "--discount",   "--format",  "--property"};
  for (Argument& argument : arguments) {
    if (argument.group != Argument().group || !argument.names.starts_with('-')) continue;
    if (std::ranges::count(kEveryday, argument.names) == 0) argument.group = "Further options";
  }
}

struct SolveCommandOptions {
  std::string model;
  std::string prefix;
  bool json = false;
  SolveOptions solve;
};

void solve_and_report(const SolveCommandOptions& options) {
  const SolvedFile solved = solve_file(options.model, options.prefix, options.solve);
  fmt::print("{}", options.json ? as_json(solved) : as_text(solved));
}

}  // namespace

Command solve_command() {
  const auto options = std::make_shared<SolveCommandOptions>();
  Command command{
      .name = "solve",
      .summary = "Bound a model's optimal value, and write a policy that earns the lower bound",
      .arguments = {model_argument(options->model),
                    {"-o,--output", &options->prefix,
                     "Where the files go, less their suffix (default: the model's stem)", "PREFIX"},
                    json_argument(options->json),
                    {"-m,--method", &options->solve.method, "One of the methods below", "NAME"},
                    {"--resume", &options->solve.resume,
                     "Carry on from a certificate of the same model", "FILE"}},
      .run =
          [options] {
            with_threads(static_cast<int>(options->solve.threads),
                         [&] { solve_and_report(*options); });
            return kSuccess;
          },
      .examples = kExamples,
      .footer = describe_methods()};
  command.arguments = command.arguments + solve_arguments(options->solve);
  set_rare_options_apart(command.arguments);
  return command;
}

}  // namespace pinch::app
