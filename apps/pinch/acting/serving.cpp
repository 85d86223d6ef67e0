#include "pinch/acting/serving.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <utility>

#include <fmt/format.h>

#include "common/json_text.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"

namespace pinch::app {
namespace {

/// Spreadsheets quote their cells.
std::string_view unquoted(std::string_view word) {
  const bool quoted = word.size() > 2 && word.starts_with('"') && word.ends_with('"');
  return quoted ? word.substr(1, word.size() - 2) : word;
}

void replay_text(std::string_view history, std::string_view name, const Names& actions,
                 const std::function<void(Index, std::string_view)>& take) {
  std::vector<std::string_view> words = split(history, ",;: \t\r\n");
  std::ranges::transform(words, words.begin(), unquoted);
  if (words.size() > 1 && is_keyword(words[0], "action") && !actions.find(words[0]) &&
      is_keyword(words[1], "observation")) {
    words.erase(words.begin(), words.begin() + 2);
  }
  if (words.size() % 2 != 0) {
    throw InputError(
        fmt::format("{} needs an observation after each action, as in listen:hear-left", name));
  }
  for (std::size_t step = 0; 2 * step < words.size(); ++step) {
    try {
      take(find_name(actions, words[2 * step], "action"), words[2 * step + 1]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("step {} of {}: {}", step + 1, name, error.what()));
    }
  }
}

void send(const std::string& line) {
  if (std::fputs(line.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw OutputError("cannot write to standard output");
  }
}

}  // namespace

std::string advice_text(const Advice& advice, Objective objective) {
  std::string text = fmt::format("action  {}\n", printable(advice.actions[advice.action]));
  std::size_t width = 0;
  for (Index each = 0; each < advice.actions.size(); ++each) {
    width = std::max(width, advice.actions[each].size());
  }
  const char* label = objective == Objective::kCost ? "costs" : "values";
  Index each = 0;
  for (const std::optional<double> value : advice.values) {
    const bool forbidden = !advice.forbidden.empty() && advice.forbidden[each];
    const char* no_value = forbidden ? "forbidden" : "unknown";
    text += fmt::format("{:<8}{:<{}}  {}\n", std::exchange(label, ""),
                        printable(advice.actions[each++]), width,
                        value ? fmt::format("{:.7g}", *value) : no_value);
  }
  return text;
}

std::string advice_json(const Advice& advice) {
  using Json = nlohmann::json;
  Json object{{"action", advice.actions[advice.action]},
              {"action_index", advice.action},
              {"step", advice.step}};
  Index each = 0;
  for (const std::optional<double> value : advice.values) {
    object["values"][advice.actions[each++]] = value ? Json(*value) : Json();
  }
  for (const auto& [name, mass] : advice.belief) object["belief"][name] = mass;
  return json_text(object);
}

void replay(const QueryOptions& options, const Names& actions,
            const std::function<void(Index, std::string_view)>& take) {
  if (!options.history_file.empty()) {
    replay_text(read_source(options.history_file).text(), options.history_file, actions, take);
  }
  replay_text(options.history, "--history", actions, take);
}

void serve(const std::string& first, const std::function<std::string(std::string_view)>& answer,
           bool json) {
  send(first);
  for (std::string line; std::getline(std::cin, line);) {
    if (trimmed(line).empty()) continue;
    try {
      send(answer(trimmed(line)));
    } catch (const InputError& error) {
      send(json ? json_text({{"error", error.what()}}) : fmt::format("error: {}\n", error.what()));
    }
  }
}

}  // namespace pinch::app
