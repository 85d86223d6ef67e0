#include "value/lookahead.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "value/one_step.hpp"
#include "value/sawtooth.hpp"
#include "value/simplex_grid.hpp"

namespace pinch {
namespace {

template <typename Value>
ActionValuer valuer_of(const Model& model, Value value) {
  return [&model, value, updater = BeliefUpdater(model)](SparseView belief, Index action) mutable {
    return look_ahead(model, updater, belief, action, std::ref(value));
  };
}

struct Maker {
  const Model& model;
  const Blocks& blocks;

  std::function<ActionValuer()> operator()(const SawtoothValues& stored) const {
    const auto bound = std::make_shared<SawtoothBound>(blocks, stored.corners);
    for (std::size_t point = 0; point < stored.values.size(); ++point) {
      bound->add(stored.points.row(point), stored.values[point]);
    }
    return [&model = model, bound] {
      return valuer_of(model,
                       [bound, scratch = SawtoothBound::Scratch()](SparseView belief) mutable {
                         SawtoothBound::Lookup lookup;
                         return bound->look_up(belief, lookup, scratch);
                       });
    };
  }

  std::function<ActionValuer()> operator()(const GridValues& stored) const {
    const auto grid = std::make_shared<SimplexGrid>(model.states(), stored.granularity);
    return [&model = model, &stored, grid] {
      return valuer_of(
          model, [&stored, grid, locator = SimplexGrid::Locator(*grid)](SparseView belief) mutable {
            return dot(locator.surround(belief), stored.values);
          });
    };
  }

  std::function<ActionValuer()> operator()(const OneStepValues& stored) const {
    return [&model = model, &stored]() -> ActionValuer {
      return [backup = OneStepBackup(model, stored)](SparseView belief, Index action) mutable {
        return backup.action_value(belief, action);
      };
    };
  }
};

}  // namespace

Index best_action(const ActionValuer& value, SparseView belief, Index actions) {
  Index best = 0;
  double highest = -kInfinity;
  for (Index action = 0; action < actions; ++action) {
    const double worth = value(belief, action);
    if (worth > highest) best = action;
    highest = std::max(highest, worth);
  }
  return best;
}

std::function<ActionValuer()> action_valuers(const Model& model, const Blocks& blocks,
                                             const LookaheadValues& values) {
  return std::visit(Maker{model, blocks}, values);
}

}  // namespace pinch
