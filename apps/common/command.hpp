// A command line, declared without including CLI11: that header costs each file that sees it half a
// minute of compiling and linting, so only command.cpp does.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pinch::app {

/// Where a value goes. A `bool` makes a flag, and a list may be repeated.
using Field = std::variant<bool*, std::string*, std::vector<std::string>*, double*,
                           std::optional<double>*, std::int64_t*, std::optional<std::int64_t>*>;

struct Argument {
  std::string names;  ///< Such as "-o,--output"; without dashes, it is positional.
  Field field;        ///< Its value on entry is the default, which `--help` shows.
  std::string help;
  std::string value_name;
  double least = -std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::max();
  std::vector<std::string> choices;
  bool required = false;
  bool comma_separated = false;
  std::string group = "Options";
  /// If set, a value such as `1%` is taken too, and goes here as a share.
  std::optional<double>* share = nullptr;
};

/// Stores a number or text as if it had been given on the command line. Throws an `InputError`.
void assign(const Argument& argument, const std::string& text);

struct Command {
  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
  /// Owns the options struct that the arguments point into, and returns the exit status.
  std::function<int()> run;
  std::string examples;  ///< Its own help opens with these.
  std::string footer;
  std::vector<Command> subcommands;  ///< If there are any, one must be chosen and runs instead.
  bool last_value_wins = false;      ///< Otherwise an option that is given twice is refused.
};

/// Parses the arguments and runs the chosen command, or prints help, the version or a usage error.
int run_command(const Command& command, int argc, const char* const* argv);

}  // namespace pinch::app
