#include "model/unroll.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "pinch/errors.hpp"
#include "pinch/resources.hpp"

namespace pinch {
namespace {

class Unroller {
 public:
  Unroller(const Model& model, Index horizon, std::span<const double> terminal_values,
           double discount)
      : model_(model),
        horizon_(horizon),
        terminal_values_(terminal_values),
        data_{.actions = model.data().actions,
              .observations = model.data().observations,
              .discount = discount,
              .objective = model.data().objective,
              .start = model.data().start} {}

  ModelData run() && {
    reserve();
    data_.states = Names((horizon_ + 1) * model_.states());
    data_.visible_values = (horizon_ + 1) * model_.data().visible_values;
    for (Index action = 0; action < model_.actions(); ++action) {
      for (Index step = 0; step < horizon_; ++step) add_step(action, step);
      add_ending();
      add_emissions(action);
    }
    if (std::ranges::find(data_.forbidden, true) == data_.forbidden.end()) data_.forbidden.clear();
    return std::move(data_);
  }

 private:
  void reserve() {
    const std::size_t layer = model_.data().rewards.size();
    const std::size_t rows = layer * (std::size_t{horizon_} + 1);
    std::size_t transitions = layer;
    std::size_t emissions = layer;
    for (Index step = 0; step < horizon_; ++step) {
      transitions += model_.at_step(step).data().transitions.nonzeros();
      emissions += model_.at_step(step).data().emissions.nonzeros();
    }
    require_room_for_model(static_cast<double>(rows), static_cast<double>(transitions + emissions),
                           fmt::format("unrolled for {} steps", horizon_));
    data_.transitions.reserve(rows, transitions);
    data_.emissions.reserve(rows, emissions);
    data_.rewards.reserve(rows);
  }

  void add_step(Index action, Index step) {
    const Model& now = model_.at_step(step);
    const double scale = unrolled_scale(model_, data_.discount, step);
    const bool ends = step + 1 == horizon_ && !terminal_values_.empty();
    for (Index state = 0; state < model_.states(); ++state) {
      const SparseView next = now.transitions(action, state);
      row_.assign(next.begin(), next.end());
      for (Entry& entry : row_) entry.index += (step + 1) * model_.states();
      data_.transitions.add_row(row_);
      const double later = ends ? model_.discount() * dot(next, terminal_values_) : 0;
      data_.rewards.push_back(scale * (now.reward(action, state) + later));
      data_.forbidden.push_back(now.forbids(action, state));
    }
  }

  void add_ending() {
    for (Index state = 0; state < model_.states(); ++state) {
      const Entry stay{horizon_ * model_.states() + state, 1};
      data_.transitions.add_row({&stay, 1});
      data_.rewards.push_back(0);
      data_.forbidden.push_back(false);
    }
  }

  /// An observation belongs to the step that leads to it, and nothing leads to step 0.
  void add_emissions(Index action) {
    for (Index state = 0; state < model_.states(); ++state) {
      const Entry any{model_.emissions(action, state)[0].index, 1};
      data_.emissions.add_row({&any, 1});
    }
    for (Index step = 0; step < horizon_; ++step) {
      const Model& now = model_.at_step(step);
      for (Index state = 0; state < model_.states(); ++state) {
        data_.emissions.add_row(now.emissions(action, state));
      }
    }
  }

  const Model& model_;
  Index horizon_;
  std::span<const double> terminal_values_;
  ModelData data_;
  SparseVector row_;
};

}  // namespace

ModelData unroll(const Model& model, Index horizon, std::span<const double> terminal_values,
                 double discount) {
  return Unroller(model, horizon, terminal_values, discount).run();
}

double unrolled_scale(const Model& model, double discount, Index step) {
  return discount == model.discount() ? 1 : std::pow(model.discount() / discount, step);
}

void require_room_for_model(double rows, double entries, std::string_view cause) {
  constexpr double kMegabyte = 1e6;
  const double needed = sizeof(Entry) * (rows + entries);
  if (needed < 50 * kMegabyte) return;  // Not worth asking the system.
  const double room = std::min(static_cast<double>(usable_bytes()) / 2, sizeof(Entry) * 2e9);
  if (needed <= room) return;
  throw InputError(fmt::format("{}, the model needs {:.0f} MB, and there is room for {:.0f} MB",
                               cause, needed / kMegabyte, room / kMegabyte));
}

}  // namespace pinch
