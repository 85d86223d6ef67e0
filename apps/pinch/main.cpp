#include <utility>

#include "common/program.hpp"
#include "pinch/commands.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

struct Logging {
  bool verbose = false;
  bool quiet = false;
};

/// Gives `--verbose` and `--quiet` to every command that runs.
void add_logging(Command& command, Logging& logging) {
  for (Command& subcommand : command.subcommands) add_logging(subcommand, logging);
  if (!command.run) return;
  command.arguments.push_back(
      {"--verbose", &logging.verbose, "Log what is decided and where the time goes"});
  command.arguments.push_back({"--quiet", &logging.quiet, "Show no progress, notes or warnings"});
  command.run = [&logging, run = std::move(command.run)] {
    if (logging.verbose && logging.quiet) throw InputError("give --verbose or --quiet, not both");
    if (logging.verbose) set_verbosity(Verbosity::kVerbose);
    if (logging.quiet) set_verbosity(Verbosity::kQuiet);
    return run();
  };
}

}  // namespace
}  // namespace pinch::app

int main(int argc, char** argv) {
  using namespace pinch::app;
  return run_program("pinch", [&] {
    Command pinch{
        .name = "pinch",
        .summary = "Solves POMDPs, with guaranteed bounds on the optimal value.",
        .subcommands = {solve_command(), verify_command(), simulate_command(), query_command(),
                        explain_command(), learn_command(), check_command(), convert_command(),
                        generate_command(), fit_command(), batch_command(), compare_command(),
                        report_command()}};
    pinch.subcommands.push_back(manual_command(pinch));
    Logging logging;
    add_logging(pinch, logging);
    return run_command(pinch, argc, argv);
  });
}
