#include <algorithm>
#include <numbers>
#include <utility>

#include "io/models/generators/generators.hpp"
#include "io/models/pomdpx/composer.hpp"
#include "pinch/errors.hpp"
#include "pinch/random.hpp"

namespace pinch {
namespace {

constexpr double kRockReward = 10;
constexpr double kExitReward = 10;
constexpr double kBlunderReward = -100;

struct Square {
  Index x;
  Index y;

  std::string name() const { return fmt::format("x{}y{}", x, y); }
  friend bool operator==(const Square&, const Square&) = default;
};

struct Layout {
  Index size;
  std::vector<Square> rocks;
  double half_efficiency_distance = 20;
};

Layout layout_for(const RockSampleOptions& options) {
  // clang-format off
  const std::vector<Layout> standard{
      {4, {{3, 1}, {2, 1}, {1, 3}, {1, 0}}, std::numbers::ln2},
      {5, {{2, 4}, {0, 4}, {3, 3}, {2, 2}, {4, 1}}, 4},
      {5, {{1, 0}, {2, 1}, {1, 2}, {2, 2}, {4, 2}, {0, 3}, {3, 4}}},
      {7, {{2, 0}, {0, 1}, {3, 1}, {6, 3}, {2, 4}, {3, 4}, {5, 5}, {1, 6}}},
      {10, {{0, 3}, {0, 7}, {1, 8}, {3, 3}, {3, 8}, {4, 3}, {5, 8}, {6, 1}, {9, 3}, {9, 9}}},
      {11, {{0, 3}, {0, 7}, {1, 8}, {2, 4}, {3, 3}, {3, 8}, {4, 3}, {5, 8}, {6, 1}, {9, 3}, {9, 9}}}};
  // clang-format on
  for (const Layout& layout : standard) {
    if (layout.size == options.size && layout.rocks.size() == options.rocks) return layout;
  }
  Layout layout{options.size};
  Random random(options.seed);
  while (layout.rocks.size() < options.rocks) {
    const Square cell{random.below(options.size), random.below(options.size)};
    if (std::ranges::count(layout.rocks, cell) == 0) layout.rocks.push_back(cell);
  }
  return layout;
}

/// Leaving by the east edge pays. Any other edge, or sampling where no rock is, is a blunder. All
/// three end the episode.
class RockSample {
 public:
  RockSample(const RockSampleOptions& options, TextSink& sink)
      : layout_(layout_for(options)),
        composer_(sink, fmt::format("RockSample({},{})", options.size, options.rocks), 0.95) {
    for (Index x = 0; x < layout_.size; ++x) {
      for (Index y = 0; y < layout_.size; ++y) cells_.push_back({x, y});
    }
    declare(options.mixed);
  }

  void write() {
    write_start();
    write_moves();
    write_sensor();
    write_rewards();
    composer_.finish();
  }

 private:
  std::size_t rocks() const { return layout_.rocks.size(); }

  void declare(bool mixed) {
    std::vector<std::string> positions;
    positions.reserve(cells_.size() + 1);
    for (const Square& cell : cells_) positions.push_back(cell.name());
    positions.emplace_back("done");
    composer_.state_variable("rover", Names(std::move(positions)), mixed);
    const Names qualities({"bad", "good"});
    std::vector<std::string> actions{"north", "east", "south", "west"};
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      composer_.state_variable(fmt::format("rock{}", rock), qualities, false);
      actions.push_back(fmt::format("check{}", rock));
    }
    actions.emplace_back("sample");
    composer_.observation_variable("sensor", qualities);
    composer_.action_variable("action", Names(std::move(actions)));
  }

  /// The action, the rover and all rocks in one slice.
  std::string everything(int slice) const {
    std::string parents = fmt::format("action rover_{}", slice);
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      parents += fmt::format(" rock{}_{}", rock, slice);
    }
    return parents;
  }

  /// An instance of `everything` that steps through one rock, if `rock` is one.
  std::string instance(std::string_view action, std::string_view position,
                       std::size_t rock = kNone) const {
    std::string words = fmt::format("{} {}", action, position);
    for (std::size_t each = 0; each < rocks(); ++each) words += each == rock ? " -" : " *";
    return words;
  }

  /// Calls `visit(action, cell, name of the position reached)` for each move and sample.
  template <typename Visit>
  void for_each_step(const Visit& visit) const {
    const auto name = [&](Index x, Index y) {  // Below zero, a coordinate wraps around.
      return x < layout_.size && y < layout_.size ? Square{x, y}.name() : "done";
    };
    for (const Square& cell : cells_) {
      visit("north", cell, name(cell.x, cell.y + 1));
      visit("east", cell, name(cell.x + 1, cell.y));
      visit("south", cell, name(cell.x, cell.y - 1));
      visit("west", cell, name(cell.x - 1, cell.y));
      visit("sample", cell, std::ranges::count(layout_.rocks, cell) > 0 ? cell.name() : "done");
    }
  }

  void write_start() {
    composer_.start_section();
    composer_.table("rover_0", "null");
    std::vector<double> start(cells_.size() + 1);
    start[layout_.size / 2] = 1;  // Halfway up the west edge.
    composer_.entry("-", start);
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      composer_.table(fmt::format("rock{}_0", rock), "null");
      composer_.entry("-", {0.5, 0.5});
    }
  }

  void write_moves() {
    composer_.transition_section();
    composer_.table("rover_1", "action rover_0");
    composer_.entry("* done done", {1});
    for_each_step([&](std::string_view action, const Square& cell, const std::string& reached) {
      composer_.entry(fmt::format("{} {} {}", action, cell.name(), reached), {1});
    });
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      for (const Square& cell : cells_) {
        composer_.entry(fmt::format("check{0} {1} {1}", rock, cell.name()), {1});
      }
    }
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      composer_.table(fmt::format("rock{}_1", rock), fmt::format("action rover_0 rock{}_0", rock));
      composer_.entry("* * - -", {1, 0, 0, 1});
      composer_.entry(fmt::format("sample {} * -", layout_.rocks[rock].name()), {1, 0});
    }
  }

  void write_sensor() {
    composer_.observation_section();
    composer_.table("sensor", everything(1));
    composer_.entry(instance("*", "*") + " -", {0, 1});
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      const Square& target = layout_.rocks[rock];
      for (const Square& cell : cells_) {
        const double distance = std::hypot(0.0 + cell.x - target.x, 0.0 + cell.y - target.y);
        const double right = (1 + std::exp2(-distance / layout_.half_efficiency_distance)) / 2;
        composer_.entry(instance(fmt::format("check{}", rock), cell.name(), rock) + " -",
                        {right, 1 - right, 1 - right, right});
      }
    }
  }

  void write_rewards() {
    composer_.reward_section(everything(0));
    for_each_step([&](std::string_view action, const Square& cell, const std::string& reached) {
      if (reached != "done") return;
      composer_.entry(instance(action, cell.name()),
                      {action == "east" ? kExitReward : kBlunderReward});
    });
    for (std::size_t rock = 0; rock < rocks(); ++rock) {
      composer_.entry(instance("sample", layout_.rocks[rock].name(), rock),
                      {-kRockReward, kRockReward});
    }
  }

  Layout layout_;
  pomdpx::Composer composer_;
  std::vector<Square> cells_;
};

}  // namespace

void write_rock_sample(const RockSampleOptions& options, const Drain& drain) {
  const double cells = static_cast<double>(options.size) * options.size;
  if (options.size == 0 || options.rocks > cells) {
    throw InputError(fmt::format("{} rocks do not fit on {} cells", options.rocks, cells));
  }
  // A file may declare 500 names, and has an entry for each check in each cell.
  constexpr Index kMostRocks = 240;
  constexpr double kMostEntries = 2e6;
  if (options.rocks > kMostRocks || cells * (options.rocks + 5.0) > kMostEntries) {
    throw InputError(fmt::format(
        "the model is too large: the limits are {} rocks, and {} for cells times actions",
        kMostRocks, kMostEntries));
  }
  TextSink sink(drain);
  RockSample(options, sink).write();
  sink.flush();
}

}  // namespace pinch
