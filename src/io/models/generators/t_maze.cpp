#include <utility>

#include "io/models/generators/generators.hpp"
#include "io/models/generators/grid.hpp"
#include "io/text/limits.hpp"

namespace pinch {
namespace {

enum Sight : Index { kCorridor = 2, kJunction, kEnd };

/// State 2 * cell + side has the goal on that side, north or south; the last state is the end.
void add_maze_row(ModelData& data, Index action, Index state, Index junction) {
  const Index cell = state / 2;
  const bool turns = cell == junction && action <= kSouth;
  Index next = turns ? data.states.size() - 1 : state;
  if (action == kEast && cell < junction) next += 2;
  if (action == kWest && cell > 0) next -= 2;
  data.transitions.add_row(certainly(next));
  const Index sight = cell < junction ? kCorridor : kJunction;
  data.emissions.add_row(certainly(cell == 0 ? state : sight));
  const double prize = action == state % 2 ? 4 : -0.1;
  data.rewards.push_back(turns ? prize : 0);
}

}  // namespace

ModelData t_maze_model(Index corridor) {
  require_within_limits(8.0 * corridor, 16.0 * corridor);
  require_memory(8.0 * corridor, 16.0 * corridor);
  const Index junction = corridor + 1;
  const Index end = 2 * (junction + 1);
  std::vector<std::string> states;
  states.reserve(end + 1);
  for (Index state = 0; state < end; ++state) {
    states.push_back(
        fmt::format("cell{}-goal-{}", state / 2, state % 2 == kNorth ? "north" : "south"));
  }
  states.emplace_back("end");
  ModelData data{.states = Names(std::move(states)),
                 .actions = Names({"north", "south", "east", "west"}),
                 .observations = Names({"sign-north", "sign-south", "corridor", "junction", "end"}),
                 .discount = 0.9,
                 .start = {{0, 0.5}, {1, 0.5}}};
  for (Index action = 0; action < data.actions.size(); ++action) {
    for (Index state = 0; state < end; ++state) add_maze_row(data, action, state, junction);
    data.transitions.add_row(certainly(end));
    data.emissions.add_row(certainly(kEnd));
    data.rewards.push_back(0);
  }
  return data;
}

}  // namespace pinch
