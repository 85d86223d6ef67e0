// `SimulatorPlanner`: the online planners in a simulator that is written in Python.
//
// Every step calls Python, so all of it runs on the caller's thread and with the GIL.
#include <bit>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "bindings.hpp"
#include "pinch/generative_planners.hpp"

namespace pinch::python {
namespace {

using Numbers = Typed<"collections.abc.Sequence[float]">;

nb::tuple numbers_of(WordsView words) {
  nb::list numbers;
  for (const Word word : words) numbers.append(std::bit_cast<double>(word));
  return nb::tuple(numbers);
}

double number_from(nb::handle value, const char* noun) {
  double number = 0;
  if (nb::try_cast(value, number) && !std::isnan(number)) return number;
  throw InputError(fmt::format("{} must be a number, not {}", noun, nb::repr(value).c_str()));
}

std::size_t length_of(nb::handle numbers, const char* noun) {
  if (PySequence_Check(numbers.ptr()) != 0) return nb::len(numbers);
  throw InputError(
      fmt::format("{} must be a sequence of numbers, not {}", noun, nb::repr(numbers).c_str()));
}

void store_numbers(nb::handle numbers, Words words, const char* noun) {
  if (length_of(numbers, noun) != words.size()) {
    throw InputError(fmt::format("{} must always have the same length, {}, and not {}", noun,
                                 words.size(), nb::len(numbers)));
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    // Adding zero makes -0.0 the same word as 0.0.
    words[at] = std::bit_cast<Word>(number_from(numbers[at], "each part of it") + 0.0);
  }
}

nb::object step_in(nb::handle simulator, nb::handle state, Index action, Random& random) {
  nb::object drawn = simulator.attr("step")(state, action, Random(random()));
  if (PySequence_Check(drawn.ptr()) != 0 && nb::len(drawn) == 3) return drawn;
  throw InputError("`step` must return the next state, the observation and the reward");
}

bool defines(nb::handle simulator, const char* method) {
  const nb::object inherited = from_package("simulators", "Simulator").attr(method);
  return !nb::object(simulator.type().attr(method)).is(inherited);
}

/// Takes a trial step, to learn how long states and observations are.
GenerativeTraits traits_of_simulator(nb::handle simulator) {
  if (!nb::isinstance(simulator, from_package("simulators", "Simulator"))) {
    throw nb::type_error("expected an instance of a subclass of Simulator");
  }
  std::vector<std::string> names;
  for (const nb::handle name : simulator.attr("actions")) names.emplace_back(nb::str(name).c_str());
  const nb::object range = simulator.attr("reward_range");
  GenerativeTraits traits{.actions = Names(std::move(names))};
  traits.discount = number_from(simulator.attr("discount"), "`discount`");
  traits.min_reward = number_from(range[0], "each of `reward_range`");
  traits.max_reward = number_from(range[1], "each of `reward_range`");
  traits.continuous_observations = static_cast<bool>(nb::bool_(simulator.attr("continuous")));
  traits.forbids_actions = defines(simulator, "allowed");
  traits.thread_safe = false;
  Random random(0);
  const nb::object first = simulator.attr("start")(Random(0));
  std::vector<Word> words(length_of(first, "a state"));
  store_numbers(first, words, "a state");
  traits.state_words = words.size();
  for (Index action = 0; action < traits.actions.size(); ++action) {
    if (!nb::bool_(simulator.attr("allowed")(numbers_of(words), action))) continue;
    traits.observation_words =
        length_of(step_in(simulator, numbers_of(words), action, random)[1], "an observation");
    break;
  }
  return traits;
}

class PythonSimulator final : public GenerativeModel {
 public:
  explicit PythonSimulator(nb::object simulator)
      : GenerativeModel(traits_of_simulator(simulator)),
        simulator_(std::move(simulator)),
        ends_(defines(simulator_, "over")) {}

  PyObject* object() const { return simulator_.ptr(); }

  void draw_start(Words state, Random& random) const override {
    store_numbers(simulator_.attr("start")(Random(random())), state, "a state");
  }
  double step(Words state, Index action, Words observation, Random& random) const override {
    const nb::object drawn = step_in(simulator_, numbers_of(state), action, random);
    store_numbers(drawn[0], state, "a state");
    store_numbers(drawn[1], observation, "an observation");
    return number_from(drawn[2], "a reward");
  }
  bool over(WordsView state) const override {
    return ends_ && nb::bool_(simulator_.attr("over")(numbers_of(state)));
  }
  bool allowed(WordsView state, Index action) const override {
    return static_cast<bool>(nb::bool_(simulator_.attr("allowed")(numbers_of(state), action)));
  }
  std::optional<double> likelihood(Index action, WordsView reached, WordsView seen) const override {
    return ask("likelihood", action, numbers_of(reached), numbers_of(seen));
  }
  std::optional<double> upper_bound(WordsView state) const override {
    return ask("upper_bound", numbers_of(state));
  }
  std::optional<double> lower_bound(WordsView state) const override {
    return ask("lower_bound", numbers_of(state));
  }
  std::optional<Index> default_action(WordsView state) const override {
    const nb::object action = simulator_.attr("default_action")(numbers_of(state));
    if (action.is_none()) return std::nullopt;
    return to_index(action, traits().actions, "action");
  }

 private:
  template <typename... Arguments>
  std::optional<double> ask(const char* method, const Arguments&... arguments) const {
    const nb::object answer = simulator_.attr(method)(arguments...);
    return answer.is_none() ? std::nullopt : std::optional(number_from(answer, method));
  }

  nb::object simulator_;
  bool ends_;
};

class SimulatorPlanner {
 public:
  using Count = std::optional<std::int64_t>;
  using Real = std::optional<double>;

  SimulatorPlanner(Typed<"pinch_pomdp.simulators.Simulator"> simulator, const std::string& name,
                   Count simulations, Real step_time, Count depth, Count particles,
                   Real exploration, Real widening, Count scenarios, std::uint64_t seed)
      : model_(std::move(simulator)), seed_(seed) {
    if (simulations && step_time) throw InputError("give `simulations` or `step_time`, not both");
    PlannerOptions options;
    options.simulations =
        within<std::int64_t>(simulations.value_or(options.simulations), "simulations", 1, 1e15);
    options.step_seconds = within<double>(step_time, "step_time", 0, 1e6);
    options.depth = within<Index>(depth, "depth", 1, 2000);
    options.particles = within<Index>(particles, "particles", 1, 1e7);
    options.exploration = within<double>(exploration, "exploration", 0, 1e150);
    options.widening = within<double>(widening.value_or(options.widening), "widening", 0, 1e150);
    options.scenarios = within<Index>(scenarios.value_or(options.scenarios), "scenarios", 1, 1e6);
    player_ = GenerativePlanners(model_, std::move(options)).player(name);
    agent_ = player_.make_agent();
    reset();
  }

  void reset() {
    agent_->begin({}, Random(seed_, episode_++));
    action_.reset();
  }

  Index action() {
    if (!action_) action_ = agent_->act();
    return *action_;
  }

  void observe(const NameOrIndex& taken, const Numbers& observation) {
    std::vector<Word> words(model_.traits().observation_words);
    store_numbers(observation, words, "an observation");
    agent_->observe(to_index(taken, model_.traits().actions, "action"), words);
    action_.reset();
  }

  Typed<"list[float | None]"> action_values() {
    action();
    nb::list values;
    for (const std::optional<double>& value : agent_->action_values()) values.append(value);
    return nb::object(values);
  }

  Typed<"pinch_pomdp.results.Estimate"> play(std::int64_t episodes, Count steps) const {
    const Estimate mean =
        simulate(
            model_, std::span(&player_, 1),
            {.episodes = episodes, .steps = within<Index>(steps, "steps", 1, 1e9), .seed = seed_})
            .means[0]
            .estimate();
    return from_package("results", "Estimate")(
        mean.mean, mean.standard_error, nb::make_tuple(mean.interval[0], mean.interval[1]), false);
  }

  /// Lets the collector see the simulator, whose module's globals often lead back to the planner.
  static int traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<SimulatorPlanner>(self)->model_.object());
    return 0;
  }

 private:
  PythonSimulator model_;
  GenerativePlayer player_;
  std::unique_ptr<GenerativeAgent> agent_;
  std::optional<Index> action_;
  std::uint64_t seed_;
  std::uint64_t episode_ = 0;
};

/// By Box and Muller's transform.
double draw_normal(Random& random, double mean, double deviation) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return mean + deviation * radius * std::cos(2 * std::numbers::pi * random.uniform());
}

}  // namespace

void bind_simulators(nb::module_& module) {
  nb::class_<Random>(module, "Random", nb::is_final(), "The random numbers of a `Simulator`.")
      .def(nb::init<std::uint64_t>(), "seed"_a = 0)
      .def("uniform", &Random::uniform, "A number from 0 up to 1.")
      .def("normal", draw_normal, "mean"_a = 0.0, "deviation"_a = 1.0)
      .def(
          "below",
          [](Random& random, std::int64_t count) {
            return random.below(within<std::size_t>(count, "count", 1, kNone));
          },
          "count"_a, "An integer from 0 to one less than the count.");

  static const std::array<PyType_Slot, 2> slots{
      {{Py_tp_traverse, reinterpret_cast<void*>(SimulatorPlanner::traverse)}, {0, nullptr}}};
  using Count = SimulatorPlanner::Count;
  using Real = SimulatorPlanner::Real;
  nb::class_<SimulatorPlanner>(module, "SimulatorPlanner", nb::is_final(),
                               nb::type_slots(slots.data()),
                               R"(Plans online in a `Simulator`, with a belief of particles.

The name is 'pomcpow', which suits continuous observations, 'pomcp' or 'despot'. The options are
those of `planner`; there are 2000 particles by default.)")
      .def(nb::init<Typed<"pinch_pomdp.simulators.Simulator">, const std::string&, Count, Real,
                    Count, Count, Real, Real, Count, std::uint64_t>(),
           "simulator"_a, "name"_a = "pomcpow", nb::kw_only(), "simulations"_a = nb::none(),
           "step_time"_a = nb::none(), "depth"_a = nb::none(), "particles"_a = nb::none(),
           "exploration"_a = nb::none(), "widening"_a = nb::none(), "scenarios"_a = nb::none(),
           "seed"_a = 0)
      .def("action", &SimulatorPlanner::action, "What to do now, until the next `observe`.")
      .def("action_values", &SimulatorPlanner::action_values, "As the search estimated them.")
      .def("observe", &SimulatorPlanner::observe, "action"_a, "observation"_a,
           "Moves on by a step. The action need not be the one advised.")
      .def("reset", &SimulatorPlanner::reset, "Begins another episode.")
      .def("simulate", &SimulatorPlanner::play, "episodes"_a = 100, "steps"_a = nb::none(),
           "Estimates the discounted return, in episodes of its own.");
}

}  // namespace pinch::python
