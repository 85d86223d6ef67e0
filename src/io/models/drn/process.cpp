#include "io/models/drn/process.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "io/models/values.hpp"

namespace pinch::drn {
namespace {

/// Bounds the work of telling apart the actions that are offered together.
constexpr Index kMostChoices = 10'000;

/// Takes the next word off the front of a trimmed line.
std::string_view take_word(std::string_view& line) {
  const auto ends_word = [](char byte) { return is_space(byte) || byte == '[' || byte == '{'; };
  const std::string_view word(
      line.begin(), std::find_if(line.begin() + (line.empty() ? 0 : 1), line.end(), ends_word));
  line = trimmed(line.substr(word.size()));
  return word;
}

class Parser {
 public:
  explicit Parser(Diagnostics& diagnostics)
      : diagnostics_(diagnostics), rest_(diagnostics.source().text()) {}

  Process parse() && {
    read_header();
    for (std::string_view line = next_line(); !line.empty(); line = next_line()) {
      if (line[0] >= '0' && line[0] <= '9') {
        read_transition(line);
      } else if (const std::string_view word = take_word(line); word == "action") {
        read_action(word, line);
      } else if (word == "state") {
        read_state(word, line);
      } else {
        fail(word, "expected 'state', 'action' or 'NEXT_STATE : PROBABILITY', not " + quote(word));
      }
    }
    require_count(states_, process_.states.size(), "state");
    close_state();
    if (choices_) require_count(*choices_, process_.choices.size(), "choice");
    find_initial_state();
    name_reward_models();
    renormalizer_.report(diagnostics_);
    return std::move(process_);
  }

 private:
  [[noreturn]] void fail(std::string_view at, std::string_view message) const {
    diagnostics_.fail(diagnostics_.source().offset_of(at), message);
  }

  /// Trimmed, and neither blank nor a comment; empty at the end of the file.
  std::string_view next_line() {
    while (!rest_.empty()) {
      const auto ends_line = [](char byte) { return byte == '\n' || byte == '\r'; };
      whole_line_ = {rest_.begin(), std::ranges::find_if(rest_, ends_line)};
      rest_.remove_prefix(std::min(whole_line_.size() + 1, rest_.size()));
      const std::string_view line = trimmed(whole_line_);
      if (!line.empty() && !line.starts_with("//")) return line;
    }
    return rest_;
  }

  /// A key's value follows a colon, or stands on the next line.
  void read_header() {
    std::string_view type;
    std::string_view key;
    for (std::string_view line = next_line(); line != "@model"; line = next_line()) {
      if (line.empty()) fail(line, "the file is cut short: it has no '@model' line");
      if (line[0] == '@') {
        key = line.substr(0, line.find_first_of(": \t"));
        line = trimmed(line.substr(key.size()));
        if (line.starts_with(':')) line = trimmed(line.substr(1));
        if (line.empty()) continue;
        whole_line_ = line;
      }
      if (key == "@type") {
        type = line;
        if (type != "POMDP" && type != "MDP") {
          fail(type, fmt::format("the model's type is {}, and Pinch solves only POMDP and MDP",
                                 quote(type)));
        }
      } else if (key == "@parameters" || key == "@placeholders") {
        fail(line, "the model has parameters; give them values when you export it");
      } else if (key == "@reward_models") {
        reward_names_ = whole_line_;
      } else if (key == "@nr_states") {
        states_ = whole_number(line, "the number of states");
      } else if (key == "@nr_choices") {
        choices_ = whole_number(line, "the number of choices");
      } else if (key.empty()) {
        fail(line, "expected a line that starts with '@', such as '@model'");
      } else if (key != "@value_type") {
        fail(key, "DRN's header has no " + quote(key));
      }
      key = {};
    }
    if (type.empty()) fail(whole_line_, "'@type: POMDP' or '@type: MDP' is missing before this");
    if (states_ == 0) fail(whole_line_, "'@nr_states' must give at least 1 before this");
    process_.fully_observed = type == "MDP";
  }

  Index whole_number(std::string_view word, std::string_view meaning) const {
    const Index number = digits_below(kNone, word);
    if (number == kNone) fail(word, fmt::format("expected {}, not {}", meaning, quote(word)));
    return number;
  }

  /// A decimal or a fraction.
  double number(std::string_view word) const {
    if (const std::optional<double> plain = to_number(word)) return *plain;
    if (word.starts_with('['))
      fail(word, "this is an interval, and Pinch solves no interval models");
    if (const std::size_t bar = word.find('/'); bar != std::string_view::npos) {
      const std::optional<double> above = to_number(trimmed(word.substr(0, bar)));
      const std::optional<double> below = to_number(trimmed(word.substr(bar + 1)));
      if (above && below && *below != 0) return *above / *below;
    }
    fail(word, word.empty() ? "a number is missing here" : why_not_a_number(word));
  }

  /// Takes what stands between the line's first character and `closer` off its front.
  std::string_view take_enclosed(std::string_view& line, char closer) const {
    const std::size_t end = line.find(closer, 1);
    if (end == std::string_view::npos) fail(line, fmt::format("this lacks its closing {}", closer));
    const std::string_view inside = line.substr(1, end - 1);
    line = trimmed(line.substr(end + 1));
    return inside;
  }

  /// Fills `rewards_`, if the line starts with a list of them.
  void take_rewards(std::string_view& line) {
    if (!line.starts_with('[')) return;
    const std::string_view list = take_enclosed(line, ']');
    if (trimmed(list).empty()) return;
    Index count = 0;
    for (std::size_t begin = 0; begin <= list.size(); ++count) {
      const std::string_view item = list.substr(begin, list.find(',', begin) - begin);
      const double reward = number(trimmed(item));
      if (const std::string fault = reward_fault(reward); !fault.empty()) fail(item, fault);
      if (reward != 0) rewards_.push_back({count, reward});
      begin += item.size() + 1;
    }
    if (reward_count_.value_or(count) != count) {
      fail(list, fmt::format("this lists {}, and earlier lines list {}", counted(count, "reward"),
                             *reward_count_));
    }
    reward_count_ = count;
  }

  void read_state(std::string_view keyword, std::string_view line) {
    close_state();
    const auto state = static_cast<Index>(process_.states.size());
    const std::string_view word = line.empty() ? keyword : take_word(line);
    if (whole_number(word, "the state's number") != state) {
      fail(word, fmt::format("expected state {}: states count up from 0", state));
    }
    rewards_.clear();
    take_rewards(line);  // Old files have them before the observation.
    Index observation = state;
    if (line.starts_with('{') == process_.fully_observed) {
      fail(keyword, process_.fully_observed
                        ? "this state has an observation, but the model's type is MDP"
                        : "this state has no observation, such as {0}, which a POMDP needs");
    }
    if (!process_.fully_observed)
      observation = whole_number(trimmed(take_enclosed(line, '}')), "an observation");
    if (rewards_.empty()) take_rewards(line);
    process_.state_rewards.add_row(rewards_);
    while (!line.empty()) {
      const std::string_view label = line[0] == '"' ? take_enclosed(line, '"') : take_word(line);
      if (process_.labels.find(label) == kNone) {
        process_.labels.add(label);
        process_.labelled.emplace_back();
      }
      process_.labelled[process_.labels.find(label)].push_back(state);
    }
    const auto choices = static_cast<Index>(process_.choices.size());
    process_.states.push_back(
        {diagnostics_.source().offset_of(keyword), observation, choices, choices});
  }

  void read_action(std::string_view keyword, std::string_view line) {
    close_action();
    if (process_.states.empty()) fail(keyword, "this action belongs to no state");
    const std::string_view name = trimmed(line.substr(0, line.find('[')));
    if (name.empty()) fail(keyword, "this action has no name");
    line = trimmed(line.substr(name.size()));
    rewards_.clear();
    take_rewards(line);
    if (!line.empty()) fail(line, "expected the end of the line after the rewards");
    process_.choice_rewards.add_row(rewards_);
    if (process_.action_names.find(name) == kNone) process_.action_names.add(name);
    process_.choices.push_back(
        {static_cast<Index>(process_.states.size() - 1), process_.action_names.find(name)});
    State& state = process_.states.back();
    if (++state.end_choice - state.first_choice > kMostChoices) {
      fail(keyword, fmt::format("a state may offer at most {} actions", kMostChoices));
    }
    open_action_ = keyword;
  }

  void read_transition(std::string_view line) {
    if (open_action_.empty()) fail(line, "this transition belongs to no action");
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) fail(line, "expected 'NEXT_STATE : PROBABILITY'");
    const Index next = whole_number(trimmed(line.substr(0, colon)), "the next state");
    if (next >= states_)
      fail(line, fmt::format("there is no state {}, as the last is {}", next, states_ - 1));
    const std::string_view word = trimmed(line.substr(colon + 1));
    const double probability = number(word);
    if (const std::string fault = probability_fault(probability); !fault.empty()) fail(word, fault);
    if (probability > 0) row_.push_back({next, probability});
  }

  void close_action() {
    if (open_action_.empty()) return;
    std::ranges::sort(row_, {}, &Entry::index);
    if (const auto twice = std::ranges::adjacent_find(row_, {}, &Entry::index);
        twice != row_.end()) {
      fail(open_action_, fmt::format("this action lists state {} twice", twice->index));
    }
    if (!renormalizer_.fix(row_, diagnostics_.source().offset_of(open_action_))) {
      fail(open_action_,
           fmt::format("this action's probabilities sum to {:.7g}, not 1", sum(row_)));
    }
    process_.successors.add_row(row_);
    row_.clear();
    open_action_ = {};
  }

  void close_state() {
    close_action();
    if (process_.states.empty()) return;
    if (const State& state = process_.states.back(); state.first_choice == state.end_choice) {
      diagnostics_.fail(state.offset, "this state offers no action; give it one that stays in it");
    }
  }

  void require_count(std::size_t declared, std::size_t found, std::string_view noun) const {
    if (found == declared) return;
    fail(whole_line_, fmt::format("the file {} {}, but its header declares {}",
                                  found < declared ? "is cut short: it has" : "has",
                                  counted(found, noun), declared));
  }

  void find_initial_state() {
    const Index label = process_.labels.find("init");
    if (label == kNone)
      diagnostics_.fail(process_.states[0].offset, "no state has the label 'init'");
    const std::vector<Index>& initial = process_.labelled[label];
    process_.initial = initial.front();
    if (initial.back() == initial.front()) return;
    diagnostics_.fail(process_.states[initial.back()].offset,
                      fmt::format("state {} has the label 'init' too; add one initial state whose "
                                  "only action chooses among them",
                                  initial.front()));
  }

  /// A model without a name leaves only its space in the header's line. Storm calls it `rewN`.
  void name_reward_models() {
    std::vector<std::string_view> names = split(reward_names_, " \t");
    const std::size_t named = names.size();
    const std::size_t count = reward_count_.value_or(named);
    if (named != count) names.clear();
    for (std::string_view rest = reward_names_; names.size() < count;) {
      names.push_back(rest.substr(0, rest.find(' ')));
      rest.remove_prefix(std::min(names.back().size() + 1, rest.size()));
    }
    const std::size_t places = 1 + std::ranges::count(reward_names_, ' ');
    if (count - std::ranges::count(names, "") != named ||
        (named > 0 && named < count && places < count)) {
      fail(reward_names_, fmt::format("this names {}, but the model's lines list {}",
                                      counted(named, "reward model"), counted(count, "reward")));
    }
    for (const std::string_view name : names) {
      const std::size_t index = process_.reward_models.size();
      process_.reward_models.push_back(name.empty() ? fmt::format("rew{}", index)
                                                    : std::string(name));
    }
  }

  Diagnostics& diagnostics_;
  std::string_view rest_;
  std::string_view whole_line_;  ///< The last one read, untrimmed.
  std::string_view reward_names_;
  Index states_ = 0;
  std::optional<Index> choices_;
  std::optional<Index> reward_count_;
  std::string_view open_action_;  ///< The keyword of the action whose transitions go into `row_`.
  SparseVector row_;
  SparseVector rewards_;
  Renormalizer renormalizer_;
  Process process_;
};

}  // namespace

Process parse_process(Diagnostics& diagnostics) { return Parser(diagnostics).parse(); }

}  // namespace pinch::drn
