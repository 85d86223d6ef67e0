#include "io/models/pomdpx/variables.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace pinch::pomdpx {
namespace {

constexpr Index kMaxVariables = 500;

/// Files declare ISO-8859-1 by habit, whichever of it and UTF-8 they are in.
std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const char byte : text) {
    boost::locale::utf::utf_traits<char>::encode(static_cast<unsigned char>(byte),
                                                 std::back_inserter(converted));
  }
  return converted;
}

}  // namespace

Index Variable::find(std::string_view word) const {
  if (!values.list().empty()) return values.find(word);
  return word.starts_with(prefix) ? digits_below(size, word.substr(1)) : kNone;
}

std::string Variable::unknown(std::string_view word) const {
  return fmt::format("{} is not a value of {}{}", quote(word), quote(name),
                     values.list().empty()
                         ? fmt::format("; its values are {0}0 to {0}{1}", prefix, size - 1)
                         : did_you_mean(word, values.list()));
}

std::string Variable::value_name(Index value) const {
  return values.list().empty() ? prefix + std::to_string(value) : as_utf8(values.list()[value]);
}

Variables::Variables(const Document& document, Element section)
    : document_(&document), section_(section) {
  document.allow_children(section, {"StateVar", "ObsVar", "ActionVar", "RewardVar"});
  for (const Element element : section.children()) {
    const std::string_view kind = element.name();
    if (kind == "StateVar") {
      declare(element, "vnamePrev", Role::kPrevious);
      declare(element, "vnameCurr", Role::kCurrent);
    } else if (!kind.empty()) {
      declare(element, "vname",
              kind == "ObsVar" ? Role::kObservation
                               : (kind == "ActionVar" ? Role::kAction : Role::kReward));
    }
  }
  if (group(Role::kPrevious).empty()) document.fail(section, "no <StateVar> declares any values");
  if (group(Role::kAction).empty()) document.fail(section, "no <ActionVar> declares any values");
  check_actions();
  for (const Role role : {Role::kPrevious, Role::kCurrent, Role::kAction, Role::kObservation}) {
    const VariableGroup members = group(role);
    if (combinations(members) >= kNone) continue;
    auto stride = static_cast<Index>(combinations(members));
    for (const Index member : members) all_[member].stride = stride /= all_[member].size;
  }
}

void Variables::declare(Element element, const char* attribute, Role role) {
  Variable variable{document_->attribute(element, attribute), role};
  if (!numbers_.add(variable.name)) {
    document_->fail(variable.name,
                    fmt::format("variable {} is declared twice", quote(variable.name)));
  }
  if (count() == kMaxVariables) {
    document_->fail(element, fmt::format("too many variables: the limit is {}", kMaxVariables));
  }
  if (role == Role::kPrevious || role == Role::kCurrent) {
    variable.visible = read_visible(element);
  } else {
    variable.prefix = role == Role::kAction ? 'a' : 'o';
  }
  if (role != Role::kReward) read_values(element, variable);
  all_.push_back(std::move(variable));
}

bool Variables::read_visible(Element element) const {
  const std::vector<std::string_view> known{"vnamePrev", "vnameCurr", "fullyObs"};
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view name = attribute.name();
    if (std::ranges::find(known, name) != known.end()) continue;
    document_->fail(name,
                    fmt::format("unknown attribute {}{}", quote(name), did_you_mean(name, known)));
  }
  if (!element.attribute("fullyObs")) return false;
  const std::string_view word = document_->attribute(element, "fullyObs");
  if (is_keyword(word, "true") || word == "1") return true;
  if (is_keyword(word, "false") || word == "0") return false;
  document_->fail(word, fmt::format("fullyObs must be 'true' or 'false', not {}", quote(word)));
}

void Variables::read_values(Element element, Variable& variable) const {
  const Element listed = document_->optional_child(element, "ValueEnum");
  const Element numbered = document_->optional_child(element, "NumValues");
  if (listed && numbered) document_->fail(numbered, "give either <ValueEnum> or <NumValues>");
  if (numbered) {
    const double size = document_->number(numbered);
    const std::size_t most = document_->limits().rows;
    if (size < 1 || size != std::floor(size) || size > static_cast<double>(most)) {
      document_->fail(numbered, fmt::format("{} must have from 1 value to the limit, which for a "
                                            "file of this size is {}",
                                            quote(variable.name), most));
    }
    variable.size = static_cast<Index>(size);
  }
  document_->for_each_word(listed, [&](std::string_view word) {
    if (word == "*" || word == "-") document_->fail(word, quote(word) + " cannot name a value");
    if (!variable.values.add(word)) {
      document_->fail(word,
                      fmt::format("{} has the value {} twice", quote(variable.name), quote(word)));
    }
    ++variable.size;
  });
  if (variable.size == 0 && variable.role != Role::kCurrent) {
    document_->diagnostics().warn(
        document_->offset(element),
        fmt::format("variable {} is left out: it has no values in a <ValueEnum> or <NumValues>",
                    quote(variable.name)));
  }
}

void Variables::check_actions() const {
  const double actions = combinations(group(Role::kAction));
  if (actions <= static_cast<double>(document_->limits().choices)) return;
  document_->fail(
      section_,
      fmt::format(
          "too many actions: the variables make {}, and the limit for a file of this size is {}",
          actions, document_->limits().choices));
}

void Variables::check_flat_size() const {
  const auto limit = static_cast<double>(document_->limits().rows);
  const double states = combinations(group(Role::kPrevious));
  const double actions = combinations(group(Role::kAction));
  const double observations = combinations(seen());
  if (states * actions <= limit && observations <= limit) return;
  document_->fail(
      section_,
      fmt::format("the model is too large to flatten: its variables make {} states, {} actions "
                  "and {} observations, and for a file of this size the limit on observations, "
                  "and on states times actions, is {}; the online planners need no flat model",
                  states, actions, observations, document_->limits().rows));
}

Index Variables::find(std::string_view word) const {
  const Index number = numbers_.find(word);
  if (number == kNone) {
    document_->fail(word, fmt::format("unknown variable {}{}", quote(word),
                                      did_you_mean(word, numbers_.list())));
  }
  if (all_[number].size == 0 && all_[number].role != Role::kReward) {
    document_->fail(word, fmt::format("variable {} has no values in a <ValueEnum> or <NumValues>",
                                      quote(word)));
  }
  return number;
}

VariableGroup Variables::group(Role role) const {
  VariableGroup members;
  for (Index number = 0; number < count(); ++number) {
    if (all_[number].role == role && all_[number].size > 0) members.push_back(number);
  }
  std::stable_partition(members.begin(), members.end(),
                        [&](Index number) { return all_[number].visible; });
  return members;
}

VariableGroup Variables::visible() const {
  VariableGroup members = group(Role::kCurrent);
  std::erase_if(members, [&](Index number) { return !all_[number].visible; });
  return members;
}

VariableGroup Variables::seen() const {
  VariableGroup members = visible();
  std::ranges::copy(group(Role::kObservation), std::back_inserter(members));
  return members;
}

double Variables::combinations(const VariableGroup& group) const {
  double product = 1;
  for (const Index number : group) product *= all_[number].size;
  return product;
}

std::optional<char> Variables::separator(const VariableGroup& group) const {
  std::string marks = "_-.+|";
  for (const Index number : group) {
    for (const std::string_view value : all_[number].values.list()) {
      std::erase_if(marks, [&](char mark) { return value.find(mark) != std::string::npos; });
    }
  }
  return marks.empty() ? std::nullopt : std::optional(marks.front());
}

Names Variables::names(const VariableGroup& group) const {
  constexpr double kMostNameBytes = 2e8;
  const double total = combinations(group);
  const std::optional<char> mark = separator(group);
  double bytes = 0;
  for (const Index number : group) {
    for (const std::string_view value : all_[number].values.list()) {
      bytes += static_cast<double>(value.size() + 1) * total / all_[number].size;
    }
  }
  if (group.empty() || (group.size() > 1 && (!mark || bytes > kMostNameBytes))) {
    return Names(static_cast<Index>(total));
  }
  std::vector<std::string> joined{""};
  for (const Index number : group) {
    std::vector<std::string> longer;
    longer.reserve(joined.size() * all_[number].size);
    for (std::string& front : joined) {
      if (mark && number != group.front()) front += *mark;
      for (Index value = 0; value < all_[number].size; ++value) {
        longer.push_back(front + all_[number].value_name(value));
      }
    }
    joined = std::move(longer);
  }
  return Names(std::move(joined));
}

}  // namespace pinch::pomdpx
