#include "common/command.hpp"

#include <span>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/number_range.hpp"
#include "common/program.hpp"
#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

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
    return add_number()->default_str(fmt::format("{}", *number));
  }
  template <typename Number>
  CLI::Option* operator()(std::optional<Number>* /*number*/) const {
    return add_number();
  }

  CLI::Option* add_number() const {
    const auto store = [&declared = argument](const std::string& text) { assign(declared, text); };
    return app.add_option_function<std::string>(argument.names, store, argument.help);
  }
};

struct Assigner {
  const Argument& argument;
  const std::string& text;

  void operator()(bool* flag) const { *flag = true; }
  void operator()(std::string* field) const { *field = text; }
  void operator()(std::vector<std::string>* list) const { list->push_back(text); }
  template <typename Number>
  void operator()(Number* number) const {
    *number = NumberRange<Number>{argument.least, argument.most}.require(argument.names, text);
  }
  template <typename Number>
  void operator()(std::optional<Number>* number) const {
    (*this)(&number->emplace());
  }
};

void declare(CLI::App& app, const Command& command, const Command*& chosen) {
  app.footer(command.footer);
  // Set late, so that the list of subcommands shows the summary alone.
  if (!command.examples.empty()) {
    app.preparse_callback(
        [&](std::size_t) { app.description(command.summary + '\n' + command.examples); });
  }
  for (const Argument& argument : command.arguments) {
    CLI::Option* option = std::visit(OptionAdder{app, argument}, argument.field);
    option->required(argument.required)->group(argument.group)->type_name(argument.value_name);
    if (command.last_value_wins && option->nonpositional()) option->take_last();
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

/// Otherwise a misspelt command is reported as a list of unexpected arguments.
void require_known_command(const Command& command, std::span<const char* const> words) {
  if (command.subcommands.empty() || words.empty() || words[0][0] == '-') return;
  std::vector<std::string_view> names;
  for (const Command& subcommand : command.subcommands) {
    if (subcommand.name == words[0]) return require_known_command(subcommand, words.subspan(1));
    names.emplace_back(subcommand.name);
  }
  const std::string hint = did_you_mean(words[0], names);
  throw InputError(fmt::format("{} has no command {}{}", command.name, quote(words[0]),
                               hint.empty() ? "; it has " + joined(names) : hint));
}

}  // namespace

void assign(const Argument& argument, const std::string& text) {
  if (argument.share == nullptr || !text.ends_with('%')) {
    return std::visit(Assigner{argument, text}, argument.field);
  }
  const std::string percent = text.substr(0, text.size() - 1);
  *argument.share =
      NumberRange<double>{0, 100}.require("a percentage for " + argument.names, percent) / 100;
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
    require_known_command(command, {argv + 1, argv + argc});
    app.parse(argc, argv);
  } catch (const InputError& error) {
    app.exit(CLI::ValidationError(error.what()));
    return kBadInput;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  }
  if (chosen != nullptr) return chosen->run();
  fmt::print(stderr, "{}", app.help());
  return kBadInput;
}

}  // namespace pinch::app
