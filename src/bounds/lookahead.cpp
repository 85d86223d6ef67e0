#include "bounds/lookahead.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "bounds/informed_bounds.hpp"
#include "bounds/one_step.hpp"
#include "bounds/sawtooth.hpp"
#include "bounds/simplex_grid.hpp"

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
  const std::function<bool()>& stop;

  /// Away from its points, a sawtooth is looser than the fast informed bound, and would draw the
  /// agent there. At discount 1 there is no such bound.
  RowTable informed_cap(const SawtoothValues& stored) const {
    if (model.discount() == 1) {
      RowTable corners(model.states(), 1);
      for (Index state = 0; state < model.states(); ++state) {
        corners[state][0] = stored.corners[state];
      }
      return corners;
    }
    const auto [least, most] = std::ranges::minmax(stored.corners);
    return fast_informed_bound(model, std::nullopt, {1e-4 * (most - least), stop})[0];
  }

  std::function<ActionValuer()> operator()(const SawtoothValues& stored) const {
    const auto bound = std::make_shared<SawtoothBound>(blocks, stored.corners);
    for (std::size_t point = 0; point < stored.values.size(); ++point) {
      bound->add(stored.points.row(point), stored.values[point]);
    }
    const auto informed = std::make_shared<RowTable>(informed_cap(stored));
    return [&model = model, bound, informed] {
      return valuer_of(
          model, [bound, informed, scratch = SawtoothBound::Scratch()](SparseView belief) mutable {
            SawtoothBound::Lookup lookup{informed->best(belief).value};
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
                                             const LookaheadValues& values,
                                             const std::function<bool()>& stop) {
  return std::visit(Maker{model, blocks, stop}, values);
}

}  // namespace pinch
