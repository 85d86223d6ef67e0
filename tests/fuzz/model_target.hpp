// What must hold for any bytes given as a model: a clean refusal, or a sound model.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>

#include "model/outcome_rewards.hpp"
#include "pinch/model_file.hpp"

namespace pinch::test {

inline void require(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

inline void require_distribution(SparseView row, Index columns) {
  require(std::abs(sum(row) - 1) < 1e-9, "a row sums to one");
  require(row.back().index < columns, "a row stays in range");
  for (std::size_t at = 0; at < row.size(); ++at) {
    require(row[at].value > 0, "entries are positive");
    require(at == 0 || row[at - 1].index < row[at].index, "entries ascend");
  }
}

inline void require_sound(const Model& model) {
  require(model.discount() >= 0 && model.discount() <= 1, "the discount is in range");
  require_distribution(model.start(), model.states());
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      require_distribution(model.transitions(action, state), model.states());
      require_distribution(model.emissions(action, state), model.observations());
      require(std::isfinite(model.reward(action, state)), "rewards are finite");
    }
  }
}

inline std::string model_text(const Model& model, ModelFormat format) {
  std::string text;
  write_model(model, format, [&](std::string_view piece) { text += piece; });
  return text;
}

/// Returns whether the text was accepted, and throws if something is wrong with Pinch.
inline bool try_model(const std::string& text) {
  std::optional<Model> model;
  try {
    // A DRN file's property follows it, in a comment.
    constexpr std::string_view kMark = "// property: ";
    const std::size_t mark = text.rfind(kMark);
    const std::string property =
        mark == std::string::npos ? "" : text.substr(mark + kMark.size()) + '\n';
    model = parse_model(text, "input", {.property = property}).model;
  } catch (const InputError&) {
    return false;
  }
  const ModelData& data = model->data();
  if (data.transitions.nonzeros() + data.emissions.nonzeros() > 1000) return true;
  for (const Model* phase : model->phases()) require_sound(*phase);
  if (model->observations() > 1000 || largest_reward(*model) > 1e99) {
    return true;
  }
  for (const ModelFormat format : {ModelFormat::kPomdp, ModelFormat::kPomdpx}) {
    if (format == ModelFormat::kPomdp && model->roots().size() > 1) continue;
    // POMDPX unrolls the steps.
    const bool by_step = data.horizon || model->changes() || !data.terminal_values.empty();
    if (format == ModelFormat::kPomdpx && by_step) continue;
    const Model again = parse_model(model_text(*model, format), "written").model;
    // Averaging over outcomes again may round another way.
    const double slack = data.outcome_rewards ? 1e-9 * largest_reward(*model) : 0;
    require(std::ranges::equal(
                again.data().rewards, data.rewards,
                [&](double one, double other) { return std::abs(one - other) <= slack; }),
            "a written model keeps its rewards");
    require(again.data().forbidden == data.forbidden, "a written model forbids the same");
    require(again.data().changes.size() == data.changes.size(),
            "a written model keeps its changes");
  }
  return true;
}

}  // namespace pinch::test
