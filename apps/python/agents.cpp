// `Agent`: a session whose belief can be set, saved and restored.
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "bindings.hpp"
#include "job.hpp"
#include "pinch/session.hpp"
#include "players.hpp"

namespace pinch::python {
namespace {

/// All that it takes to put an agent back where it was.
struct Position {
  Belief belief;
  Index step = 0;
  Index stream = 0;  ///< Of random numbers; each new belief has another.
  /// The actions and observations since that belief and step, if the player remembers them.
  std::vector<std::pair<Index, Index>> history;
};

class BoundAgent {
 public:
  BoundAgent(BoundPlayer player, const std::optional<ArrayLike>& belief, std::uint64_t seed)
      : player_(std::move(player)), seed_(seed) {
    move_to({first_belief(belief)});
  }

  const Model& model() const { return *player_.model; }
  Index step() const { return step_; }

  void reset(const std::optional<ArrayLike>& belief) {
    move_to({first_belief(belief), 0, origin_.stream + 1});
  }

  FloatArray belief() {
    const Turn turn(busy_);
    return to_array(present_belief(), model().states());
  }

  void set_belief(const ArrayLike& belief) {
    move_to({to_belief(belief, model()), step_, origin_.stream + 1});
  }

  Index action() {
    const Turn turn(busy_);
    require_steps_left();
    Index action = 0;
    think([&] { action = session_->action(); });
    return action;
  }

  FloatArray action_values() {
    const Turn turn(busy_);
    require_steps_left();
    std::vector<std::optional<double>> values;
    think([&] { values = session_->action_values(); });
    const NewArray<double> array({values.size()});
    std::ranges::transform(values, array.values.begin(),
                           [](std::optional<double> value) { return value.value_or(NAN); });
    return array.array;
  }

  void observe(const NameOrIndex& action, const NameOrIndex& observation) {
    const Index taken = to_index(action, model().data().actions, "action");
    const Index seen = to_index(observation, model().data().observations, "observation");
    const Turn turn(busy_);
    advance(taken, seen);
  }

  void observe_nothing(const NameOrIndex& action) {
    const Index taken = to_index(action, model().data().actions, "action");
    start_afresh([&] { session_->observe_nothing(taken); });
  }

  void observe_afresh(const NameOrIndex& action, const NameOrIndex& observation) {
    const Index taken = to_index(action, model().data().actions, "action");
    const Index seen = to_index(observation, model().data().observations, "observation");
    start_afresh([&] { session_->observe_afresh(taken, seen); });
  }

  Typed<"dict[str, typing.Any]"> state() {
    const Turn turn(busy_);
    nb::list history;
    for (const auto& [action, observation] : origin_.history) {
      history.append(nb::list(nb::make_tuple(action, observation)));
    }
    const SparseView belief = player_.remembers ? origin_.belief : present_belief();
    nb::dict state;
    state["belief"] = to_array(belief, model().states()).attr("tolist")();
    state["step"] = player_.remembers ? origin_.step : step_;
    state["stream"] = origin_.stream;
    state["history"] = history;
    return nb::object(state);
  }

  void set_state(const Typed<"dict[str, typing.Any]">& state) {
    const nb::tuple fields(from_package("_files", "agent_fields")(state));
    const auto count = [&](std::size_t place, const char* name) {
      return within<Index>(nb::cast<double>(fields[place]), name, 0, kNone - 1);
    };
    Position position{to_belief(fields[0], model()), count(1, "step"), count(2, "stream")};
    for (const nb::handle event : fields[3]) {
      position.history.emplace_back(to_index(event[0], model().data().actions, "action"),
                                    to_index(event[1], model().data().observations, "observation"));
    }
    // A history that cannot be replayed leaves this agent as it was.
    BoundAgent restored(player_, seed_);
    restored.move_to(std::move(position));
    const Turn turn(busy_);
    restored.busy_ = true;
    *this = std::move(restored);
  }

  Reduced reduce() {
    const nb::object saved = state();
    const nb::object make = from_package("_files", "restore_agent");
    return nb::object(nb::make_tuple(make, nb::make_tuple(player_, seed_, saved)));
  }

  nb::str describe() const {
    return to_text(fmt::format("<Agent: {}, at step {}>", player_.name, step_));
  }

 private:
  /// A planner thinks without the GIL, so another thread could come in meanwhile.
  class Turn {
   public:
    explicit Turn(bool& busy) : busy_(&busy) {
      if (std::exchange(busy, true))
        throw InputError("the agent is busy; give each thread its own");
    }
    ~Turn() { *busy_ = false; }

   private:
    bool* busy_;
  };

  BoundAgent(BoundPlayer player, std::uint64_t seed) : player_(std::move(player)), seed_(seed) {}

  Belief first_belief(const std::optional<ArrayLike>& belief) const {
    return belief ? to_belief(*belief, model()) : model().data().start;
  }

  SparseView present_belief() const { return over() ? last_belief_ : session_->belief(); }

  bool over() const { return step_ == player_.player.horizon; }

  void require_steps_left() const {
    if (!over()) return;
    throw InputError(fmt::format("the policy ends after {} steps; `reset` begins again", step_));
  }

  void think(const std::function<void()>& work) {
    if (!player_.player.plans) return work();
    *player_.interrupted = false;
    run_job([&](const Interrupted&) { work(); },
            {.on_interrupt = [&] { *player_.interrupted = true; }});
  }

  /// The belief that the step leaves is where a saved state starts from.
  void start_afresh(const std::function<void()>& take_step) {
    {
      const Turn turn(busy_);
      require_steps_left();
      take_step();
    }
    const SparseView belief = session_->belief();
    move_to({Belief(belief.begin(), belief.end()), step_ + 1, origin_.stream + 1});
  }

  void move_to(Position position) {
    const Turn turn(busy_);
    const std::optional<Index> horizon = player_.player.horizon;
    if (horizon) require_within(position.step, "step", 0, *horizon);
    if (position.step == horizon) {
      check_belief(model(), position.belief);
      last_belief_ = position.belief;
    } else if (session_ && !player_.remembers && !player_.player.plans) {
      session_->set_belief(position.belief, position.step);
    } else {
      // A player that draws at random must draw the same again when it is restored.
      Session session(model(), player_.player, position.belief, Random(seed_, position.stream)());
      if (position.step > 0) session.set_belief(position.belief, position.step);
      session_ = std::move(session);
    }
    step_ = position.step;
    const auto history = std::exchange(position.history, {});
    origin_ = std::move(position);
    for (const auto& [action, observation] : history) advance(action, observation);
  }

  void advance(Index action, Index observation) {
    require_steps_left();
    if (step_ + 1 == player_.player.horizon) {
      last_belief_ = update_belief(model().at_step(step_), session_->belief(), action, observation);
    } else {
      session_->observe(action, observation);
    }
    ++step_;
    if (player_.remembers) origin_.history.emplace_back(action, observation);
  }

  BoundPlayer player_;
  std::uint64_t seed_;
  Position origin_;
  std::optional<Session> session_;
  Index step_ = 0;
  Belief last_belief_;  ///< After the last step of a horizon, which a session does not take.
  bool busy_ = false;
};

}  // namespace

void bind_agents(nb::module_& module) {
  nb::class_<BoundAgent>(module, "Agent", nb::is_final(),
                         "Acts step after step, and tracks its belief. One thread at a time.")
      .def(
          "__init__",
          [](BoundAgent* place, const PolicyOrPlayer& player,
             const std::optional<ArrayLike>& belief,
             std::uint64_t seed) { new (place) BoundAgent(to_player(player), belief, seed); },
          "player"_a, "belief"_a = nb::none(), nb::kw_only(), "seed"_a = 0,
          "Begins at this belief, or at the model's start.")
      .def("action", &BoundAgent::action, "What to do now. It stays the same until `observe`.")
      .def("action_values", &BoundAgent::action_values,
           "What each action is worth now; NaN for one that the player has no view of.")
      .def(
          "observe", &BoundAgent::observe, "action"_a, "observation"_a,
          "Moves on by a step. An impossible observation raises `InputError`, and changes nothing.")
      .def("observe_nothing", &BoundAgent::observe_nothing, "action"_a,
           "Moves on by the action alone, where the observation was lost or is not believed.")
      .def("observe_afresh", &BoundAgent::observe_afresh, "action"_a, "observation"_a,
           "Forgets the past, and weighs every state by its chance of giving this observation.")
      .def("reset", &BoundAgent::reset, "belief"_a = nb::none(), "Begins another episode.")
      .def_prop_rw("belief", &BoundAgent::belief, &BoundAgent::set_belief,
                   "A copy of the present belief. Setting it keeps the step.")
      .def_prop_ro("step", &BoundAgent::step, "How many steps this episode has had.")
      .def_prop_rw("state", &BoundAgent::state, &BoundAgent::set_state,
                   "Where the agent is, in values that JSON can hold. Setting it goes back there.")
      .def("__reduce__", &BoundAgent::reduce)
      .def("__repr__", &BoundAgent::describe);
}

}  // namespace pinch::python
