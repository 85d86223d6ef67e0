#include "io/models/drn/property.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <span>
#include <utility>

#include <fmt/format.h>

namespace pinch::drn {
namespace {

constexpr int kDeepestNesting = 100;
constexpr std::string_view kSupported =
    R"(Pinch takes Pmax=? [ F "goal" ], Pmax=? [ "safe" U "goal" ] and R{"name"}min=? [ F "goal" ], with min or max)";

/// Operators of the language that Pinch does not solve.
struct Unsupported {
  std::string_view word;
  std::string_view meaning;
};
constexpr std::array<Unsupported, 15> kUnsupported{{{"G", "'always' (G)"},
                                                    {"X", "'next' (X)"},
                                                    {"W", "'weak until' (W)"},
                                                    {"F", "a nested F"},
                                                    {"U", "a nested U"},
                                                    {"C", "a cumulative reward (C)"},
                                                    {"I", "an instantaneous reward (I)"},
                                                    {"S", "a long-run average (S)"},
                                                    {"Smin", "a long-run average (S)"},
                                                    {"Smax", "a long-run average (S)"},
                                                    {"LRA", "a long-run average (LRA)"},
                                                    {"LRAmin", "a long-run average (LRA)"},
                                                    {"LRAmax", "a long-run average (LRA)"},
                                                    {"multi", "more than one objective"},
                                                    {"filter", "a filter"}}};

template <typename Name>
std::string listed(const std::vector<Name>& names) {
  constexpr std::size_t kShown = 50;
  if (names.empty()) return "none";
  const std::string shown =
      joined(std::span(names).first(std::min(names.size(), kShown)), ", ",
             [](std::string_view name) { return '"' + printable(name) + '"'; });
  return names.size() > kShown ? shown + ", ..." : shown;
}

class PropertyParser {
 public:
  PropertyParser(Diagnostics& diagnostics, const Process& process)
      : diagnostics_(diagnostics), process_(process), rest_(diagnostics.source().text()) {
    advance();
  }

  Property parse() && {
    if (token_.starts_with('"')) {  // The property's name.
      advance();
      expect(":");
    }
    const std::string_view first = token_;
    read_operator();
    expect("[");
    read_path();
    const std::string_view last = token_;
    expect("]");
    property_.text = joined(split({first.begin(), last.end()}, " \t\r\n"), " ");
    accept(";");
    if (!token_.empty()) {
      const bool another =
          token_.starts_with('"') || std::isalpha(static_cast<unsigned char>(token_[0])) != 0;
      if (!another) refuse("the end of the property");
      diagnostics_.warn(diagnostics_.source().offset_of(token_), "only the first property is used");
    }
    return std::move(property_);
  }

 private:
  [[noreturn]] void fail(std::string_view message) const {
    diagnostics_.fail(diagnostics_.source().offset_of(token_), message);
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    const auto* known = std::ranges::find(kUnsupported, token_, &Unsupported::word);
    if (known != kUnsupported.end())
      fail(fmt::format("{} is not supported; {}", known->meaning, kSupported));
    fail(fmt::format("expected {}, not {}; {}", expected,
                     token_.empty() ? "the end" : quote(token_), kSupported));
  }

  /// A token is a word, a quoted name or one other character.
  void advance() {
    for (rest_ = trimmed(rest_); rest_.starts_with("//"); rest_ = trimmed(rest_)) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    }
    const auto in_word = [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
    };
    std::size_t length =
        std::max<std::size_t>(std::ranges::find_if_not(rest_, in_word) - rest_.begin(), 1);
    if (rest_.starts_with('"')) length = rest_.find('"', 1) + 1;
    token_ = rest_.substr(0, length);
    if (length == 0) fail("this name lacks its closing quote");
    rest_.remove_prefix(token_.size());
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(quote(token));
  }

  /// Quotes may be left out, since a shell often takes them.
  std::string_view name() const {
    return token_.starts_with('"') ? token_.substr(1, token_.size() - 2) : token_;
  }

  void read_operator() {
    std::string_view direction = token_.substr(token_.empty() ? 0 : 1);
    const bool rewards = token_.starts_with('R');
    if ((!rewards && !token_.starts_with('P')) ||
        (!direction.empty() && direction != "min" && direction != "max")) {
      refuse("Pmin, Pmax, Rmin or Rmax");
    }
    advance();
    if (rewards) property_.reward_model = read_reward_model();
    if (direction.empty() && (token_ == "min" || token_ == "max")) {
      direction = token_;
      advance();
    }
    if (token_ == "<" || token_ == ">")
      fail("a threshold is not supported; ask for the value, with min=? or max=?");
    if (direction.empty()) fail("the value depends on the policy, so write min or max before this");
    property_.minimize = direction == "min";
    expect("=");
    expect("?");
  }

  Index read_reward_model() {
    const std::vector<std::string>& models = process_.reward_models;
    if (models.empty()) fail("the model has no rewards; export it with them");
    if (!accept("{")) {
      if (models.size() > 1)
        fail(R"(name a reward model, as in R{"name"}min; the model has )" + listed(models));
      return 0;
    }
    const auto found = std::ranges::find(models, name());
    if (found == models.end()) {
      fail(fmt::format("the model has no reward model {}; it has {}", quote(name()),
                       listed(models)));
    }
    advance();
    expect("}");
    return static_cast<Index>(found - models.begin());
  }

  void read_path() {
    property_.safe.assign(process_.states.size(), true);
    if (!accept("F")) {
      property_.safe = read_either(0);
      if (token_ == "U" && property_.reward_model)
        fail("a reward is defined only for F, not for U");
      expect("U");
    }
    if (token_ == "<" || token_ == ">" || token_ == "[" || token_ == "{" || token_ == "=") {
      fail(
          "a bound on steps or rewards is not supported; for at most H steps, leave it out and "
          "give a `horizon`");
    }
    property_.target = read_either(0);
  }

  StateSet read_either(int depth) {
    StateSet states = read_both(depth);
    while (accept("|")) {
      if (token_ == "|") fail("a conditional probability is not supported; for 'or', write one |");
      const StateSet more = read_both(depth);
      std::transform(states.begin(), states.end(), more.begin(), states.begin(), std::logical_or());
    }
    return states;
  }

  StateSet read_both(int depth) {
    StateSet states = read_single(depth);
    while (accept("&")) {
      const StateSet more = read_single(depth);
      std::transform(states.begin(), states.end(), more.begin(), states.begin(),
                     std::logical_and());
    }
    return states;
  }

  StateSet read_single(int depth) {
    if (depth > kDeepestNesting)
      fail(fmt::format("this is nested more than {} deep", kDeepestNesting));
    if (accept("!")) {
      StateSet states = read_single(depth + 1);
      states.flip();
      return states;
    }
    if (accept("(")) {
      StateSet states = read_either(depth + 1);
      expect(")");
      return states;
    }
    StateSet states(process_.states.size(), token_ == "true");
    if (accept("true") || accept("false")) return states;
    const Index label = process_.labels.find(name());
    if (label == kNone) refuse_label();
    for (const Index state : process_.labelled[label]) states[state] = true;
    advance();
    return states;
  }

  [[noreturn]] void refuse_label() const {
    const std::string labels = listed(process_.labels.list());
    if (token_.starts_with('"'))
      fail(fmt::format("no state has the label {}; the labels are {}", quote(name()), labels));
    if (const std::string_view next = trimmed(rest_);
        next.find_first_of("=<>") == 0 && token_.find_first_of("PR") != 0 &&
        std::ranges::count(kUnsupported, token_, &Unsupported::word) == 0) {
      fail(
          "a DRN file has no variables, so give these states a label before exporting; its labels "
          "are " +
          labels);
    }
    refuse("one of the labels " + labels);
  }

  Diagnostics& diagnostics_;
  const Process& process_;
  std::string_view rest_;
  std::string_view token_;  ///< Empty at the end.
  Property property_;
};

}  // namespace

Property parse_property(Diagnostics& diagnostics, const Process& process) {
  return PropertyParser(diagnostics, process).parse();
}

std::string labels_and_reward_models(const Process& process) {
  return fmt::format("labels: {}; reward models: {}", listed(process.labels.list()),
                     listed(process.reward_models));
}

}  // namespace pinch::drn
