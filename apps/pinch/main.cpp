#include "common/program.hpp"
#include "pinch/commands.hpp"

int main(int argc, char** argv) {
  using namespace pinch::app;
  return run_program("pinch", [&] {
    Command pinch{
        .name = "pinch",
        .summary = "Solves POMDPs, with guaranteed bounds on the optimal value.",
        .subcommands = {solve_command(), verify_command(), simulate_command(), query_command(),
                        learn_command(), check_command(), convert_command(), generate_command(),
                        batch_command(), compare_command(), report_command()}};
    pinch.subcommands.push_back(manual_command(pinch));
    return run_command(pinch, argc, argv);
  });
}
