#include "common/command.hpp"

#include <charconv>
#include <cmath>
#include <type_traits>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "common/program.hpp"

namespace pinch::app {
namespace {

/// Reads decimal numbers only, where CLI11 would take `010` as octal and `nan` as in range.
template <typename Number>
Number parse_number(const Argument& argument, const std::string& text) {
  constexpr bool kWhole = std::is_integral_v<Number>;
  const char* end = text.data() + text.size();
  Number value{};
  auto parsed = std::from_chars(text.data(), end, value);
  if (double real = 0; kWhole && parsed.ptr != end) {  // Such as 1e6.
    const auto as_real = std::from_chars(text.data(), end, real);
    if (real == std::floor(real) && std::abs(real) < 1e18) {
      parsed = as_real;
      value = static_cast<Number>(real);
    }
  }
  if (parsed.ec == std::errc{} && parsed.ptr == end && value >= argument.least &&
      value <= argument.most) {
    return value;
  }
  throw CLI::ValidationError(number_refusal(argument, kWhole, text));
}

struct OptionAdder {
  CLI::App& app;
  const Argument& argument;

  CLI::Option* operator()(bool* flag) const {
    return app.add_flag(argument.names, *flag, argument.help);
  }
  CLI::Option* operator()(std::string* text) const {
    return app.add_option(argument.names, *text, argument.help)->capture_default_str();
  }
  CLI::Option* operator()(std::vector<std::string>* list) const {
    CLI::Option* option = app.add_option(argument.names, *list, argument.help);
    if (argument.comma_separated) option->delimiter(',');
    return option->allow_extra_args(option->get_positional());
  }
  template <typename Number>
  CLI::Option* operator()(Number* number) const {
    return add_number<Number>(number)->default_str(fmt::format("{}", *number));
  }
  template <typename Number>
  CLI::Option* operator()(std::optional<Number>* number) const {
    return add_number<Number>(number);
  }

  template <typename Number, typename Target>
  CLI::Option* add_number(Target* target) const {
    const auto store = [target, &declared = argument](const std::string& text) {
      *target = parse_number<Number>(declared, text);
    };
    return app.add_option_function<std::string>(argument.names, store, argument.help);
  }
};

void declare(CLI::App& app, const Command& command, const Command*& chosen) {
  app.footer(command.footer);
  for (const Argument& argument : command.arguments) {
    CLI::Option* option = std::visit(OptionAdder{app, argument}, argument.field);
    option->required(argument.required)->group(argument.group)->type_name(argument.value_name);
    if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
  }
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand, chosen);
  }
  if (command.subcommands.empty()) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(0, 1);
  }
}

}  // namespace

std::string number_refusal(const Argument& argument, bool whole, const std::string& text) {
  std::string range;
  if (argument.most < Argument{}.most) {
    range = fmt::format(" from {} to {}", argument.least, argument.most);
  } else if (argument.least > Argument{}.least) {
    range = fmt::format(" of at least {}", argument.least);
  }
  return fmt::format("{} must be a {}number{}, not '{}'", argument.names, whole ? "whole " : "",
                     range, text);
}

int run_command(const Command& command, int argc, const char* const* argv) {
  CLI::App app(command.summary, command.name);
  app.set_version_flag("--version", command.name + " " PINCH_VERSION);
  app.failure_message([&](const CLI::App*, const CLI::Error& error) {
    return fmt::format("{}: error: {}\nRun with --help for usage.\n", command.name, error.what());
  });
  const Command* chosen = nullptr;
  declare(app, command, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  }
  if (chosen != nullptr) return chosen->run();
  fmt::print(stderr, "{}", app.help());
  return kBadInput;
}

}  // namespace pinch::app
