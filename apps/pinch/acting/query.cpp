#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/json_text.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/source.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/belief_text.hpp"
#include "pinch/acting/serving.hpp"
#include "pinch/commands.hpp"
#include "pinch/resources.hpp"
#include "pinch/session.hpp"

namespace pinch::app {
namespace {

BeliefAtStep first_belief(const QueryOptions& options, const Model& model) {
  if (!options.belief.empty()) return parse_belief(options.belief, model, "--belief");
  const auto visible = [&](const Root& root) { return model.visible_part(root.belief[0].index); };
  const std::vector<Root>& roots = model.roots();
  if (!options.visible && roots.size() == 1) return {roots[0].belief};
  for (const Root& root : roots) {
    if (options.visible == visible(root)) return {root.belief};
  }
  throw InputError(fmt::format(
      "the agent sees part of the first state, so give a --belief, or that part's number as "
      "--visible; the start allows {} of them, such as {}",
      roots.size(), visible(roots[0])));
}

Advice advice_of(Session& session, const Model& model) {
  return {model.data().actions, session.action(), session.action_values(), {}, session.step()};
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
  Advice advice = advice_of(session, model);
  for (Index action = 0; action < model.actions(); ++action) {
    advice.forbidden.push_back(!model.at_step(session.step()).allows(session.belief(), action));
  }
  return text + '\n' + advice_text(advice, data.objective);
}

std::string as_json(Session& session, const Model& model) {
  Advice advice = advice_of(session, model);
  for (const auto& [state, mass] : session.belief()) {
    advice.belief.emplace_back(model.data().states[state], mass);
  }
  return advice_json(advice);
}

void restart(Session& session, const BeliefAtStep& first) {
  session.restart(first.belief);
  if (first.step) session.set_belief(first.belief, first.step);
}

class Server {
 public:
  Server(Session& session, const Model& model, const BeliefAtStep& first, bool json)
      : session_(session), model_(model), first_(first), json_(json) {}

  void run() {
    serve(
        advice(), [&](std::string_view line) { return answer(line); }, json_);
  }

 private:
  using Words = std::span<const std::string_view>;

  std::string advice() {
    return json_ ? as_json(session_, model_) : model_.data().actions[session_.action()] + '\n';
  }

  std::string answer(std::string_view line) {
    const std::vector<std::string_view> words = split(line, " \t\r");
    const std::string_view command = words[0];
    const Words rest = Words(words).subspan(1);
    if (command == ":belief" && rest.empty()) {
      const std::string text = belief_text(session_, model_);
      return json_ ? json_text({{"belief", text}}) : text + '\n';
    }
    if (command == ":belief") {
      const auto [belief, step] = parse_belief(line.substr(command.size()), model_, "the belief");
      session_.set_belief(belief, step);
    } else if (command == ":reset" && rest.empty()) {
      restart(session_, first_);
    } else if (command == ":skip") {
      session_.observe_nothing(action_among(rest));
    } else if (command == ":trust" && !rest.empty()) {
      const Index action = action_among(rest.first(rest.size() - 1));
      session_.observe_afresh(action, observation(rest.back()));
    } else if (command.starts_with(':') && !model_.data().observations.find(command) &&
               !model_.data().actions.find(command)) {
      throw InputError(kUsage);
    } else {
      const Index action = action_among(Words(words).first(words.size() - 1));
      observe(action, observation(words.back()));
    }
    return advice();
  }

  /// The action named, or else the one advised.
  Index action_among(Words words) {
    if (words.size() > 1) throw InputError(kUsage);
    return words.empty() ? session_.action() : find_name(model_.data().actions, words[0], "action");
  }

  Index observation(std::string_view word) const {
    return find_name(model_.data().observations, word, "observation");
  }

  void observe(Index action, Index observation) {
    try {
      session_.observe(action, observation);
    } catch (const InputError& error) {
      const Model& tables = model_.at_step(session_.step());
      if (value_at(observation_chances(tables, session_.belief(), action), observation) > 0) throw;
      throw InputError(fmt::format("{}; to go on, use :skip, :trust or :belief", error.what()));
    }
  }

  static constexpr const char* kUsage =
      "expected [ACTION] OBSERVATION, :belief [BELIEF], :skip [ACTION], "
      ":trust [ACTION] OBSERVATION or :reset";

  Session& session_;
  const Model& model_;
  const BeliefAtStep& first_;
  bool json_;
};

int run(const QueryOptions& options) {
  check_players(options.players);
  if (options.players.policies.size() + options.players.agents.size() > 1) {
    throw InputError("a query goes to one --policy or --agent");
  }
  if (options.visible && !options.belief.empty()) {
    throw InputError("give --belief or --visible, not both");
  }
  if (options.serve && (options.common.model == "-" || options.history_file == "-" ||
                        std::ranges::count(options.players.policies, "-") > 0)) {
    throw InputError(
        "--serve reads observations from standard input, so no file can come from there");
  }
  with_threads(static_cast<int>(options.common.threads), [&] {
    const ModelInEitherForm either =
        load_either_form(options.common.model, options.common.discount, options.common.property,
                         model_form(options.players, options.belief.empty() ? "" : "--belief"));
    if (!either.flat) return query_factored(*either.factored, options);
    const Model& model = either.flat->model;
    const BeliefAtStep first = first_belief(options, model);
    const NamedPlayers named = make_players(options.players, model, options.common.discount);
    Session session(model, named.players[0], first.belief, options.common.seed);
    if (first.step) session.set_belief(first.belief, first.step);
    replay(options, model.data().actions, [&](Index action, std::string_view observation) {
      session.observe(action, find_name(model.data().observations, observation, "observation"));
    });
    if (options.serve) return Server(session, model, first, options.common.json).run();
    fmt::print("{}", options.common.json ? as_json(session, model) : as_text(session, model));
  });
  return kSuccess;
}

}  // namespace

Command query_command() {
  const auto options = std::make_shared<QueryOptions>();
  const std::vector<Argument> own{
      {"--belief", &options->belief,
       "Start from P,P,... or STATE=P,... or one STATE, perhaps followed by @STEP\n"
       "(default: the model's start)",
       "BELIEF"},
      {"--visible", &options->visible, "The fully observed part of the first state, if it varies",
       "N", 0},
      {"--history", &options->history, "What has happened since, as ACTION:OBSERVATION,...",
       "STEPS"},
      {"--history-file", &options->history_file,
       "The same from a file, such as one with a line for each step", "FILE"},
      {"--serve", &options->serve, "Answer each observation on standard input with an action"}};
  return {
      .name = "query",
      .summary = "Ask a policy or planner what to do, and what each action is worth",
      .arguments = with_common_arguments(options->common, player_arguments(options->players) + own),
      .run = [options] { return run(*options); },
      .footer =
          "With --serve, the first action is printed at once. Each line of input is then answered\n"
          "by the next action, or by 'error: ...' if it changes nothing:\n"
          "  [ACTION] OBSERVATION          this was observed; name the action if it was another\n"
          "  :belief                       print the belief instead, in a form that restores it\n"
          "  :belief BELIEF                go on from this belief\n"
          "  :skip [ACTION]                the observation was lost, or is not to be believed\n"
          "  :trust [ACTION] OBSERVATION   believe this observation, and forget all before it\n"
          "  :reset                        start a new episode"};
}

}  // namespace pinch::app
