// Writes the man page and the shell completion from the commands themselves, so neither can drift.
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/program.hpp"
#include "io/text/words.hpp"
#include "pinch/commands.hpp"

namespace pinch::app {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '-' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '\n') escaped += "\\&";
  }
  return escaped;
}

std::string man_section(const Command& command, const std::string& path) {
  std::string text = fmt::format(".SS {}\n{}\n", roff(path), roff(command.summary));
  for (const Argument& argument : command.arguments) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(argument.names),
                        roff(argument.value_name), roff(argument.help));
  }
  if (!command.footer.empty()) text += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.footer));
  for (const Command& inner : command.subcommands) {
    text += man_section(inner, path + ' ' + inner.name);
  }
  return text;
}

std::string man_page(const Command& program) {
  std::string text = fmt::format(
      ".TH PINCH 1 \"\" \"Pinch {}\"\n.SH NAME\npinch \\- {}\n.SH SYNOPSIS\n.B pinch\n.I "
      "COMMAND\n[\\fIOPTIONS\\fR]\n.SH COMMANDS\n",
      PINCH_VERSION, roff(program.summary));
  for (const Command& command : program.subcommands) {
    text += man_section(command, "pinch " + command.name);
  }
  return text +
         ".SH EXIT STATUS\n0 if a result was written, 1 if a comparison or verification failed, 2 "
         "for bad usage\nor input, 3 if a result could not be written, and 70 for a bug in "
         "Pinch.\n";
}

/// The cases of a shell `case` on the words typed before the current one.
std::string completion_cases(const Command& command, const std::string& path) {
  std::string cases;
  std::string options = "--help";
  std::string subcommands;
  for (const Command& inner : command.subcommands) {
    cases += completion_cases(inner, path + inner.name + ' ');
    subcommands += inner.name + ' ';
  }
  for (const Argument& argument : command.arguments) {
    const std::string choices = joined(argument.choices, " ");
    for (const std::string_view name : split(argument.names, ",")) {
      if (!name.starts_with('-')) continue;
      (options += ' ') += name;
      if (!choices.empty()) {
        cases += fmt::format("    '{}'*'{} ') words='{}' ;;\n", path, name, choices);
      }
    }
  }
  if (!subcommands.empty()) {
    return cases + fmt::format("    '{}') words='{}--help' ;;\n", path, subcommands);
  }
  return cases + fmt::format("    '{}'*) [[ $2 == -* ]] && words='{}' ;;\n", path, options);
}

std::string bash_completion(const Command& program) {
  return fmt::format(R"(_pinch() {{
  local words='' typed=''
  ((COMP_CWORD > 1)) && typed="${{COMP_WORDS[*]:1:COMP_CWORD-1}} "
  case $typed in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _pinch pinch
)",
                     completion_cases(program, ""));
}

}  // namespace

Command manual_command(const Command& program) {
  const auto kind = std::make_shared<std::string>();
  return {.name = "manual",
          .summary = "Print the man page, or completion for bash",
          .arguments = {required(one_of({"man", "bash"}, {"KIND", kind.get(), "What to print"}))},
          .run = [kind, &program] {
            fmt::print("{}", *kind == "man" ? man_page(program) : bash_completion(program));
            return kSuccess;
          }};
}

}  // namespace pinch::app
