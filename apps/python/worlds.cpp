// `World`: the draws of the Gymnasium environment, which keeps the episode and the random numbers.
#include <nanobind/stl/tuple.h>

#include "agents/world.hpp"
#include "bindings.hpp"
#include "model/goals.hpp"
#include "model/outcome_rewards.hpp"

namespace pinch::python {
namespace {

class BoundWorld {
 public:
  explicit BoundWorld(SharedModel model) : model_(std::move(model)), over_(goal_states(*model_)) {}

  const SharedModel& model() const { return model_; }

  /// The first state, the part of it that the agent sees, and its belief.
  std::tuple<Index, Index, FloatArray> start(double luck) const {
    const Index state = Random::pick(model_->start(), luck);
    const Index seen = model_->visible_part(state);
    const auto root = std::ranges::find(model_->roots(), seen, [&](const Root& each) {
      return model_->visible_part(each.belief[0].index);
    });
    return {state, seen, to_array(root->belief, model_->states())};
  }

  /// The next state, the observation, the reward as maximised, and whether the episode is over.
  std::tuple<Index, Index, double, bool> step(Index time, Index state, const NameOrIndex& given,
                                              double moving_luck, double seeing_luck) const {
    const Model& tables = model_->at_step(time);
    require_within(state, "state", 0, tables.states() - 1);
    const Index action = to_index(given, tables.data().actions, "action");
    const Index next = Random::pick(tables.transitions(action, state), moving_luck);
    const Index observation = Random::pick(tables.emissions(action, next), seeing_luck);
    double reward = drawn_reward(tables, action, state, next, observation);
    const ModelData& data = model_->data();
    const bool last = time + 1 == data.horizon;
    if (last && !data.terminal_values.empty()) reward += data.discount * data.terminal_values[next];
    return {next, observation, reward,
            last || (model_->ordinary() ? over_[next] : model_->terminal(next))};
  }

 private:
  SharedModel model_;
  std::vector<bool> over_;
};

}  // namespace

void bind_worlds(nb::module_& module) {
  nb::class_<BoundWorld>(module, "World", nb::is_final(), "Serves `pinch_pomdp.gym`.")
      .def(nb::init<SharedModel>(), "model"_a)
      .def("start", &BoundWorld::start, "luck"_a)
      .def("step", &BoundWorld::step, "time"_a, "state"_a, "action"_a, "moving_luck"_a,
           "seeing_luck"_a)
      .def_prop_ro("visible_values",
                   [](const BoundWorld& world) { return world.model()->data().visible_values; })
      .def_prop_ro("forbids",
                   [](const BoundWorld& world) { return world.model()->has_forbidden_actions(); })
      .def_prop_ro("default_steps",
                   [](const BoundWorld& world) { return default_steps(*world.model()); })
      .def("__reduce__",
           [](const BoundWorld& world) { return as_call("World", nb::make_tuple(world.model())); });
}

}  // namespace pinch::python
