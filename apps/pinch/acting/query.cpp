#include <algorithm>
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/json_text.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/models/values.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/named_players.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/commands.hpp"
#include "pinch/resources.hpp"
#include "pinch/session.hpp"

namespace pinch::app {
namespace {

struct QueryOptions {
  CommonOptions common;
  PlayerOptions players;
  std::string belief;
  std::string history;
  std::optional<std::int64_t> visible;
  bool serve = false;
};

double parse_probability(std::string_view word) {
  const std::optional<double> number = to_number(word);
  const std::string fault = number ? probability_fault(*number) : why_not_a_number(word);
  if (!number || !fault.empty()) throw InputError("--belief: " + fault);
  return as_probability(*number);
}

Belief parse_belief(std::string_view text, const Model& model) {
  const std::vector<std::string_view> words = split(text, ", \t\r\n");
  const Names& states = model.data().states;
  std::vector<double> masses(model.states());
  if (text.find('=') != std::string_view::npos) {
    for (const std::string_view word : words) {
      const std::size_t sign = word.rfind('=');
      if (sign == std::string_view::npos) {
        throw InputError(fmt::format("--belief: expected STATE=P, not {}", quote(word)));
      }
      masses[find_name(states, word.substr(0, sign), "state")] +=
          parse_probability(word.substr(sign + 1));
    }
  } else if (words.size() == 1 && (states.find(words[0]) || !to_number(words[0]))) {
    masses[find_name(states, words[0], "state")] = 1;
  } else if (words.size() == masses.size()) {
    std::ranges::transform(words, masses.begin(), parse_probability);
  } else {
    throw InputError(fmt::format("--belief has {}, but the model has {}",
                                 counted(words.size(), "number"), counted(masses.size(), "state")));
  }
  Belief belief = to_sparse(masses);
  if (!Renormalizer().fix(belief, 0)) {
    throw InputError(fmt::format("--belief sums to {:.7g}, not 1", sum(belief)));
  }
  return belief;
}

Belief first_belief(const QueryOptions& options, const Model& model) {
  if (!options.belief.empty()) return parse_belief(options.belief, model);
  const auto visible = [&](const Root& root) { return model.visible_part(root.belief[0].index); };
  const std::vector<Root>& roots = model.roots();
  if (!options.visible && roots.size() == 1) return roots[0].belief;
  for (const Root& root : roots) {
    if (options.visible == visible(root)) return root.belief;
  }
  throw InputError(fmt::format(
      "the agent sees part of the first state, so give a --belief, or that part's number as "
      "--visible; the start allows {} of them, such as {}",
      roots.size(), visible(roots[0])));
}

std::string as_text(Session& session, const Model& model) {
  constexpr std::size_t kStatesShown = 8;
  const ModelData& data = model.data();
  Belief likeliest(session.belief().begin(), session.belief().end());
  std::ranges::stable_sort(likeliest, std::greater(), &Entry::value);
  std::string text = "belief ";
  for (const auto& [state, mass] :
       std::span(likeliest).first(std::min(kStatesShown, likeliest.size()))) {
    text += fmt::format(" {}={:.6g}", printable(data.states[state]), mass);
  }
  if (likeliest.size() > kStatesShown) {
    text += fmt::format(" and {} more", likeliest.size() - kStatesShown);
  }
  text += fmt::format("\naction  {}\n", printable(data.actions[session.action()]));

  std::size_t width = 0;
  for (Index each = 0; each < data.actions.size(); ++each) {
    width = std::max(width, data.actions[each].size());
  }
  const char* label = data.objective == Objective::kCost ? "costs" : "values";
  Index each = 0;
  for (const std::optional<double> value : session.action_values()) {
    text +=
        fmt::format("{:<8}{:<{}}  {}\n", std::exchange(label, ""), printable(data.actions[each++]),
                    width, value ? fmt::format("{:.7g}", *value) : "unknown");
  }
  return text;
}

std::string as_json(Session& session, const Model& model) {
  using Json = nlohmann::json;
  const ModelData& data = model.data();
  Json object{{"action", data.actions[session.action()]}, {"action_index", session.action()}};
  Index each = 0;
  for (const std::optional<double> value : session.action_values()) {
    object["values"][data.actions[each++]] = value ? Json(*value) : Json();
  }
  for (const auto& [state, mass] : session.belief()) object["belief"][data.states[state]] = mass;
  return json_text(object);
}

void replay(Session& session, std::string_view history, const Model& model) {
  const std::vector<std::string_view> words = split(history, ",: \t\r\n");
  if (words.size() % 2 != 0) {
    throw InputError("--history needs an observation after each action, as in listen:hear-left");
  }
  for (std::size_t step = 0; 2 * step < words.size(); ++step) {
    try {
      const Index action = find_name(model.data().actions, words[2 * step], "action");
      session.observe(action,
                      find_name(model.data().observations, words[2 * step + 1], "observation"));
    } catch (const InputError& error) {
      throw InputError(fmt::format("step {} of --history: {}", step + 1, error.what()));
    }
  }
}

void handle_line(Session& session, const std::vector<std::string_view>& words, const Model& model,
                 SparseView first) {
  if (words.size() == 1 && words[0] == ":reset") return session.restart(first);
  if (words.size() > 2) throw InputError("expected OBSERVATION, ACTION OBSERVATION or :reset");
  const Index action =
      words.size() == 2 ? find_name(model.data().actions, words[0], "action") : session.action();
  session.observe(action, find_name(model.data().observations, words.back(), "observation"));
}

/// Answers at once, and then after each line that is not blank, with exactly one line.
void serve(Session& session, const Model& model, SparseView first, bool json) {
  const auto answer = [&] {
    return json ? as_json(session, model) : model.data().actions[session.action()] + '\n';
  };
  const auto send = [](const std::string& line) {
    if (std::fputs(line.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
      throw OutputError("cannot write to standard output");
    }
  };
  send(answer());
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string_view> words = split(line, " \t\r");
    if (words.empty()) continue;
    try {
      handle_line(session, words, model, first);
      send(answer());
    } catch (const InputError& error) {
      send(json ? json_text({{"error", error.what()}}) : fmt::format("error: {}\n", error.what()));
    }
  }
}

int run(const QueryOptions& options) {
  check_players(options.players);
  if (options.players.policies.size() + options.players.agents.size() > 1) {
    throw InputError("a query goes to one --policy or --agent");
  }
  if (options.visible && !options.belief.empty()) {
    throw InputError("give --belief or --visible, not both");
  }
  if (options.serve &&
      (options.common.model == "-" || std::ranges::count(options.players.policies, "-") > 0)) {
    throw InputError(
        "--serve reads observations from standard input, so no file can come from there");
  }
  with_threads(static_cast<int>(options.common.threads), [&] {
    const ModelFile file =
        load_model(options.common.model, options.common.discount, options.common.property);
    const Model& model = file.model;
    const Belief first = first_belief(options, model);
    const NamedPlayers named = make_players(options.players, model, options.common.discount);
    Session session(model, named.players[0], first, options.common.seed);
    replay(session, options.history, model);
    if (options.serve) return serve(session, model, first, options.common.json);
    fmt::print("{}", options.common.json ? as_json(session, model) : as_text(session, model));
  });
  return kSuccess;
}

}  // namespace

Command query_command() {
  const auto options = std::make_shared<QueryOptions>();
  const std::vector<Argument> own{
      {"--belief", &options->belief,
       "Start from P,P,... or STATE=P,... or one STATE (default: the model's start)", "BELIEF"},
      {"--visible", &options->visible, "The fully observed part of the first state, if it varies",
       "N", 0},
      {"--history", &options->history, "What has happened since, as ACTION:OBSERVATION,...",
       "STEPS"},
      {"--serve", &options->serve, "Answer each observation on standard input with an action"}};
  return {
      .name = "query",
      .summary = "Ask a policy or planner what to do, and what each action is worth",
      .arguments = with_common_arguments(options->common, player_arguments(options->players) + own),
      .run = [options] { return run(*options); },
      .footer =
          "With --serve, the first action is printed at once. Each line of input is then an\n"
          "OBSERVATION, or ACTION OBSERVATION if another action was taken, or :reset. Each is\n"
          "answered by the next action, or by 'error: ...' if it changes nothing."};
}

}  // namespace pinch::app
