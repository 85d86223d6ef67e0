#include "appl/playback.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "common/load_model.hpp"
#include "io/models/mixed_names.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/text_sink.hpp"
#include "pinch/simulation.hpp"

namespace pinch::app::appl {
namespace {

/// pomdpsim's trace names the true states; pomdpeval's gives beliefs, and numbers everything.
class ApplTrace {
 public:
  ApplTrace(const std::string& path, const Model& model, Earning earning)
      : model_(model),
        names_(split_names(model)),
        earning_(earning),
        file_(path),
        sink_(file_.drain()) {}

  void add(const EpisodeStep& step) {
    if (step.time == 0) sink_.print(">>> begin\n");
    if (earning_ == Earning::kTrueState) {
      add_states(step);
    } else {
      add_beliefs(step);
    }
    if (step.last) sink_.print("----- time: {}\n", step.time + 1);
  }

  void commit() {
    sink_.flush();
    file_.commit();
  }

 private:
  void add_states(const EpisodeStep& step) {
    if (step.time == 0) {
      print_state(step.state);
      print_likeliest(step.belief);
    }
    sink_.print("A   :({})\nR   :{:g}\n{}", model_.data().actions[step.action], step.reward,
                step.last ? "terminated\n" : "");
    print_state(step.next_state);
    sink_.print("O   :({})\n", names_.signals[step.observation % names_.signals.size()]);
    print_likeliest(step.next_belief);
  }

  void add_beliefs(const EpisodeStep& step) {
    if (step.time == 0) {
      sink_.print("X: {}\n", model_.visible_part(step.state));
      print_belief(step.belief);
    }
    sink_.print("A: {}\nR: {:g}\nX: {}\nO: {}\n{}", step.action, step.reward,
                model_.visible_part(step.next_state), step.observation % names_.signals.size(),
                step.last ? "terminated\n" : "");
    print_belief(step.next_belief);
  }

  void print_state(Index state) {
    sink_.print("X   :({})\nY   :({})\n", names_.visible[model_.visible_part(state)],
                names_.hidden[state % model_.hidden_values()]);
  }

  void print_likeliest(SparseView belief) {
    const Index state = std::ranges::max(belief, {}, &Entry::value).index;
    sink_.print("ML Y:({})\n", names_.hidden[state % model_.hidden_values()]);
  }

  void print_belief(SparseView belief) {
    sink_.print("belief (over Y): ");
    for (const auto& [state, chance] : belief) {
      sink_.print("{}:{:g} ", state % model_.hidden_values(), chance);
    }
    sink_.print("\n");
  }

  const Model& model_;
  MixedNames names_;
  Earning earning_;
  AtomicFile file_;
  TextSink sink_;
};

void write_state_map(const std::string& path, const Model& model) {
  const Names hidden = split_names(model).hidden;
  std::string text;
  for (Index value = 0; value < hidden.size(); ++value) {
    text += fmt::format("State : {}\nY : {}\n", value, hidden[value]);
  }
  write_file(path, text);
}

/// APPL's interval: the normal law, with the deviation of the population.
void print_summary(const Statistics& returns) {
  const auto runs = static_cast<double>(returns.count());
  const double half = runs > 1 ? 1.96 * returns.standard_error() * std::sqrt((runs - 1) / runs) : 0;
  fmt::print(
      "Finishing ...\n\n{0:-<61}\n #Simulations  | Exp Total Reward | 95% Confidence Interval \n"
      "{0:-<61}\n {1:<15} {2:<18g} ({3:g}, {4:g})\n{0:-<61}\n",
      "", returns.count(), returns.mean(), returns.mean() - half, returns.mean() + half);
}

}  // namespace

void play_back(const Options& options, Earning earning) {
  fmt::print("\nLoading the model ...\n  input file   : {}\n", options.model);
  const ModelFile file = load_model(options.model);
  fmt::print("\nLoading the policy ...\n  input file   : {}\n", options.policy_file);
  const Player player = load_player(file.model, options);
  if (!options.state_map.empty()) write_state_map(options.state_map, file.model);

  const std::int64_t clock = std::chrono::system_clock::now().time_since_epoch().count();
  SimulationOptions simulation{.episodes = options.runs,
                               .steps = static_cast<Index>(options.steps),
                               .seed = static_cast<std::uint64_t>(options.seed.value_or(clock)),
                               .expected_rewards = earning == Earning::kBeliefMean};
  std::optional<ApplTrace> trace;
  if (!options.trace_file.empty()) {
    ApplTrace& opened = trace.emplace(options.trace_file, file.model, earning);
    simulation.on_step = [&opened](const EpisodeStep& step) { opened.add(step); };
  }
  simulation.on_episode = [&](const Simulation& so_far) {
    const Statistics& returns = so_far.returns[0];
    if (returns.count() % std::max<std::int64_t>(options.runs / 10, 1) != 0) return;
    fmt::print(" {:<15} {:g}\n", returns.count(), returns.mean());
  };

  fmt::print(
      "\nSimulating ...\n  action selection :  {1}\n\n{0:-<35}\n #Simulations  | Exp Total Reward  "
      "\n{0:-<35}\n",
      "", options.lookahead == "yes" ? "one-step look ahead" : "best alpha vector");
  const Statistics returns = simulate(file.model, player, simulation);
  fmt::print("{:-<35}\n\n", "");
  if (trace) trace->commit();
  print_summary(returns);
}

}  // namespace pinch::app::appl
