#include <array>
#include <map>
#include <utility>

#include "io/models/generators/generators.hpp"
#include "io/models/generators/grid.hpp"

namespace pinch {
namespace {

/// Two rows of ten cells, and a block of three by three above the sixth to eighth.
class TagMap {
 public:
  static constexpr Index kCells = 29;

  static Index step(Index cell, Index move) {
    constexpr std::array<std::pair<int, int>, 4> kSteps{{{0, 1}, {0, -1}, {1, 0}, {-1, 0}}};
    const std::pair target{x(cell) + kSteps[move].first, y(cell) + kSteps[move].second};
    for (Index other = 0; other < kCells; ++other) {
      if (std::pair(x(other), y(other)) == target) return other;
    }
    return cell;
  }

  /// The opponent rests with chance 0.2, and otherwise picks an axis and backs away along it.
  static std::map<Index, double> flight(Index robot, Index opponent) {
    std::map<Index, int> fifths{{opponent, 1}};
    ++fifths[step(opponent, x(opponent) >= x(robot) ? kEast : kWest)];
    ++fifths[step(opponent, x(opponent) > x(robot) ? kEast : kWest)];
    ++fifths[step(opponent, y(opponent) >= y(robot) ? kNorth : kSouth)];
    ++fifths[step(opponent, y(opponent) > y(robot) ? kNorth : kSouth)];
    std::map<Index, double> chances;
    for (const auto& [cell, count] : fifths) chances[cell] = count / 5.0;
    return chances;
  }

  static std::string name(Index cell) { return fmt::format("x{}y{}", x(cell), y(cell)); }

 private:
  static int x(Index cell) { return static_cast<int>(cell < 20 ? cell % 10 : 5 + (cell - 20) % 3); }
  static int y(Index cell) { return static_cast<int>(cell < 20 ? cell / 10 : 2 + (cell - 20) / 3); }
};

constexpr Index kTagged = TagMap::kCells;
constexpr Index kOpponentValues = TagMap::kCells + 1;
constexpr Index kCatch = 4;

void add_tag_row(ModelData& data, Index action, Index robot, Index opponent) {
  const bool together = robot == opponent;
  if (opponent == kTagged || action == kCatch) {
    data.transitions.add_row(certainly(robot * kOpponentValues + (together ? kTagged : opponent)));
    data.rewards.push_back(opponent == kTagged ? 0 : (together ? 10 : -10));
  } else {
    SparseVector next;
    for (const auto& [cell, chance] : TagMap::flight(robot, opponent)) {
      next.push_back({TagMap::step(robot, action) * kOpponentValues + cell, chance});
    }
    data.transitions.add_row(next);
    data.rewards.push_back(-1);
  }
  const bool met = together && action != kCatch;
  const bool mixed = data.visible_values > 1;
  data.emissions.add_row(
      certainly(mixed ? 2 * robot + (met ? 1 : 0) : (met ? TagMap::kCells : robot)));
}

}  // namespace

ModelData tag_model(bool mixed) {
  ModelData data{.actions = Names({"north", "south", "east", "west", "catch"}),
                 .discount = 0.95,
                 .visible_values = mixed ? TagMap::kCells : 1};
  std::vector<std::string> states;
  std::vector<std::string> observations;
  for (Index robot = 0; robot < TagMap::kCells; ++robot) {
    const std::string here = TagMap::name(robot);
    for (Index opponent = 0; opponent < TagMap::kCells; ++opponent) {
      data.start.push_back(
          {static_cast<Index>(states.size()), 1.0 / (TagMap::kCells * TagMap::kCells)});
      states.push_back(here + '_' + TagMap::name(opponent));
    }
    states.push_back(here + "_tagged");
    observations.push_back(mixed ? here + "_alone" : here);
    if (mixed) observations.push_back(here + "_together");
  }
  if (!mixed) observations.emplace_back("together");
  data.states = Names(std::move(states));
  data.observations = Names(std::move(observations));
  for (Index action = 0; action < data.actions.size(); ++action) {
    for (Index state = 0; state < data.states.size(); ++state) {
      add_tag_row(data, action, state / kOpponentValues, state % kOpponentValues);
    }
  }
  return data;
}

}  // namespace pinch
