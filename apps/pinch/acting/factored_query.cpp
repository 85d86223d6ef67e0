#include <fmt/format.h>

#include "io/text/words.hpp"
#include "pinch/acting/serving.hpp"

namespace pinch::app {
namespace {

class FactoredSession {
 public:
  FactoredSession(const FactoredModel& model, const QueryOptions& options)
      : model_(model),
        options_(options),
        first_(model.find_first_observation(options.visible)),
        agent_(make_players(options.players, model).players[0].make_agent()) {
    restart();
  }

  void observe(Index action, std::string_view observation) {
    agent_->observe(action, model_.find_observation(observation));
    action_.reset();
    ++step_;
  }

  std::string text() {
    const Advice now = advice();
    std::string belief = now.belief.empty() ? "" : "belief ";
    for (const auto& [name, share] : now.belief) {
      belief += fmt::format(" {}={:.6g}", printable(name), share);
    }
    return belief + (belief.empty() ? "" : "\n") + advice_text(now, Objective::kReward);
  }

  std::string line() {
    return options_.common.json ? advice_json(advice()) : actions()[action()] + '\n';
  }

  std::string answer(std::string_view request) {
    const std::vector<std::string_view> words = split(request, " \t\r");
    if (request == ":reset") {
      restart();
    } else if (words.size() > 2 || request.starts_with(':')) {
      throw InputError("a factored model takes [ACTION] OBSERVATION or :reset");
    } else {
      observe(words.size() == 2 ? find_name(actions(), words[0], "action") : action(),
              words.back());
    }
    return line();
  }

 private:
  const Names& actions() const { return model_.traits().actions; }

  void restart() {
    agent_->begin(first_, Random(options_.common.seed, episode_++));
    action_.reset();
    step_ = 0;
  }

  Index action() {
    if (!action_) action_ = agent_->act();
    return *action_;
  }

  Advice advice() {
    Advice now{actions(), action(), agent_->action_values(), {}, step_};
    now.values.resize(model_.actions());
    auto variable = model_.state_variables().begin();
    for (const std::vector<double>& shares : agent_->marginals()) {
      for (const auto& [value, share] : to_sparse(shares)) {
        now.belief.emplace_back(fmt::format("{}:{}", variable->name, variable->values[value]),
                                share);
      }
      ++variable;
    }
    return now;
  }

  const FactoredModel& model_;
  const QueryOptions& options_;
  std::vector<Word> first_;
  std::unique_ptr<GenerativeAgent> agent_;
  std::optional<Index> action_;
  std::uint64_t episode_ = 0;
  Index step_ = 0;
};

}  // namespace

void query_factored(const FactoredModel& model, const QueryOptions& options) {
  FactoredSession session(model, options);
  replay(options, model.traits().actions,
         [&](Index action, std::string_view observation) { session.observe(action, observation); });
  if (!options.serve)
    return fmt::print("{}", options.common.json ? session.line() : session.text());
  serve(
      session.line(), [&](std::string_view request) { return session.answer(request); },
      options.common.json);
}

}  // namespace pinch::app
