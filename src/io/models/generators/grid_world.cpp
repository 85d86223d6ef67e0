#include <array>
#include <map>

#include <fmt/format.h>

#include "io/models/generators/generators.hpp"
#include "io/models/generators/grid.hpp"
#include "io/text/limits.hpp"

namespace pinch {
namespace {

/// The headings run clockwise from north, and a wall stops a move.
Index moved(Index cell, Index heading, Index size) {
  const Index x = cell / size;
  const Index y = cell % size;
  const std::array<Index, 4> reached{y + 1 < size ? cell + 1 : cell,
                                     x + 1 < size ? cell + size : cell, y > 0 ? cell - 1 : cell,
                                     x > 0 ? cell - size : cell};
  return reached[heading % 4];
}

SparseVector slippery_move(Index cell, Index heading, Index size) {
  std::map<Index, int> tenths{{moved(cell, heading, size), 8}};
  ++tenths[moved(cell, heading + 1, size)];
  ++tenths[moved(cell, heading + 3, size)];
  SparseVector next;
  for (const auto& [reached, count] : tenths) next.push_back({reached, count / 10.0});
  return next;
}

}  // namespace

ModelData grid_model(Index size) {
  const double rows = 4.0 * size * size;
  require_within_limits(rows, 4 * rows);
  require_memory(rows, 4 * rows);
  const Index cells = size * size;
  std::vector<std::string> names;
  names.reserve(cells);
  for (Index cell = 0; cell < cells; ++cell) {
    names.push_back(fmt::format("x{}y{}", cell / size, cell % size));
  }
  ModelData data{.states = Names(names),
                 .actions = Names({"north", "east", "south", "west"}),
                 .observations = Names(names),
                 .discount = 0.95,
                 .start = {{0, 1}},
                 .visible_values = cells};
  for (Index action = 0; action < data.actions.size(); ++action) {
    for (Index cell = 0; cell < cells; ++cell) {
      const bool goal = cell + 1 == cells;
      data.transitions.add_row(goal ? SparseVector{{0, 1}} : slippery_move(cell, action, size));
      data.emissions.add_row(certainly(cell));
      data.rewards.push_back(goal ? 1 : 0);
    }
  }
  return data;
}

}  // namespace pinch
