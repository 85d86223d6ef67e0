#include "pomdp_solve/flags.hpp"

#include <fmt/format.h>

#include "base/number_range.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"

namespace pinch::app {
namespace {

bool is_flag(const std::string& word) { return word.starts_with('-') && !to_number(word); }

/// A `#` inside a word, such as a file's name, starts no comment.
std::string_view without_comment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '#' && (at == 0 || is_space(line[at - 1]))) return line.substr(0, at);
  }
  return line;
}

void check_value(const Flags::Flag& flag, const std::string& value) {
  const std::string option = '-' + flag.name;
  if (flag.type == Flags::Type::kInteger) {
    NumberRange<std::int64_t>{flag.least, flag.most}.require(option, value);
  } else if (flag.type == Flags::Type::kNumber) {
    NumberRange<double>{flag.least, flag.most}.require(option, value);
  } else if (flag.type == Flags::Type::kChoice && std::ranges::count(flag.choices, value) == 0) {
    throw InputError(
        fmt::format("{} must be one of {}, not '{}'", option, joined(flag.choices), value));
  }
}

}  // namespace

void Flags::parse(std::span<const std::string> arguments) {
  // All are stored before any is refused, so that a failed run still knows its files.
  std::vector<std::string> faults;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (!is_flag(word)) {
      faults.push_back(fmt::format("unexpected '{}'; the model is given as -pomdp FILE", word));
      continue;
    }
    const bool has_value = at + 1 < arguments.size() && !is_flag(arguments[at + 1]);
    const std::string value = has_value ? arguments[++at] : "true";
    if (!given_.emplace(word.substr(1), value).second) faults.push_back(word + " is given twice");
  }
  if (has("f")) parse_file(text("f"));
  if (!faults.empty()) throw InputError(faults.front());
  for (const auto& [name, value] : given_) check(name, value);
}

void Flags::parse_file(const std::string& path) {
  const Source source = read_source(path);
  for (std::string_view line : split(source.text(), "\r\n")) {
    line = trimmed(without_comment(line));
    if (line.empty()) continue;
    try {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) throw InputError("expected 'name = value'");
      const std::string name(trimmed(line.substr(0, equals)));
      const std::string value(trimmed(line.substr(equals + 1)));
      if (value.empty()) continue;
      check(name, value);
      given_.emplace(name, value);
    } catch (const InputError& error) {
      source.fail(source.offset_of(line), error.what());
    }
  }
}

void Flags::check(const std::string& name, const std::string& value) const {
  for (const Group& group : groups_) {
    const auto flag = std::ranges::find(group.flags, name, &Flag::name);
    if (flag != group.flags.end()) return check_value(*flag, value);
  }
  throw InputError(fmt::format("unknown option -{}; -h lists the options", name));
}

std::string Flags::usage() const {
  std::string text;
  for (const Group& group : groups_) {
    text += group.title + ":\n";
    for (const Flag& flag : group.flags) {
      const std::string value = flag.type == Type::kChoice    ? "[ " + joined(flag.choices) + " ]"
                                : flag.type == Type::kInteger ? "<int>"
                                : flag.type == Type::kNumber  ? "<double>"
                                                              : "<string>";
      text += fmt::format("\t-{} {}\n", flag.name, value);
    }
  }
  return text;
}

std::string Flags::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? given_.at(name) : otherwise;
}

double Flags::number(const std::string& name, double otherwise) const {
  return NumberRange<double>{}.read(text(name)).value_or(otherwise);
}

}  // namespace pinch::app
