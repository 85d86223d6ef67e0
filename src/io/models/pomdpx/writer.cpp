#include "io/models/pomdpx/writer.hpp"

#include <algorithm>
#include <utility>

#include "io/models/mixed_names.hpp"
#include "io/models/pomdpx/composer.hpp"
#include "io/text/escape.hpp"
#include "io/text/words.hpp"
#include "model/ordinary_form.hpp"
#include "model/outcome_rewards.hpp"
#include "model/unroll.hpp"

namespace pinch::pomdpx {
namespace {

/// The values of a variable, as entries name them.
struct Values {
  Names names;
  char prefix;

  Index size() const { return names.size(); }
  std::string operator[](Index index) const {
    return names.named() ? names[index] : prefix + names[index];
  }
};

/// A state distribution as the chance of each visible value and, given that, of each hidden one.
struct Factored {
  SparseVector visible;
  std::vector<SparseVector> hidden;  ///< One for each entry of `visible`.
};

/// The state is a visible variable and a hidden one, either of which is left out if it has a single
/// value. Plain POMDPs get the variable names that APPL's converter gives them.
class PomdpxWriter {
 public:
  PomdpxWriter(const Model& model, TextSink& sink, const MixedNames& names)
      : model_(model),
        composer_(sink, "Written by Pinch", model.discount()),
        visible_(usable(names.visible, 's', "states")),
        hidden_(usable(names.hidden, 's', "states")),
        actions_(usable(model.data().actions, 'a', "actions")),
        signals_(usable(names.signals, 'o', "observations")),
        has_visible_(visible_.size() > 1),
        has_hidden_(hidden_.size() > 1 || !has_visible_) {}

  std::vector<std::string> write() {
    if (has_visible_) composer_.state_variable("visible", visible_.names, true);
    if (has_hidden_) composer_.state_variable("state", hidden_.names, false);
    if (has_hidden_) composer_.observation_variable("obs_sensor", signals_.names);
    composer_.action_variable("action_agent", actions_.names);
    if (has_outcome_table()) composer_.reward_variable("reward_outcome");
    write_start();
    composer_.transition_section();
    if (has_visible_) write_visible_transitions();
    if (has_hidden_) write_hidden_transitions();
    if (has_hidden_) write_emissions();
    write_rewards();
    composer_.finish();
    return std::move(notes_);
  }

 private:
  Values usable(const Names& names, char prefix, std::string_view what) {
    if (!names.named()) return {names, prefix};
    std::vector<std::string> escaped;
    for (Index index = 0; index < names.size(); ++index) {
      if (names[index] == "-" || names[index] == "*" ||
          names[index].find(' ') != std::string::npos || printable(names[index]) != names[index]) {
        notes_.push_back(fmt::format("the {} are numbered, since {} is no name in POMDPX", what,
                                     quote(names[index])));
        return {Names(names.size()), prefix};
      }
      escaped.push_back(markup_text(names[index]));
    }
    return {Names(std::move(escaped)), prefix};
  }

  std::string state_variables(int slice) const {
    return (has_visible_ ? fmt::format(" visible_{}", slice) : "") +
           (has_hidden_ ? fmt::format(" state_{}", slice) : "");
  }
  std::string parents(int slice) const { return "action_agent" + state_variables(slice); }

  /// Each is followed by a space.
  std::string state_values(Index state) const {
    std::string words;
    if (has_visible_) (words += visible_[model_.visible_part(state)]) += ' ';
    if (has_hidden_) (words += hidden_[state % hidden_.size()]) += ' ';
    return words;
  }

  /// Calls `append(text, action, state, their instance)` from several threads, for a table of about
  /// so many numbers.
  template <typename Append>
  void write_rows(std::size_t numbers, const Append& append) {
    composer_.entries(model_.data().rewards.size(), numbers,
                      [&](std::string& out, std::size_t row) {
                        const auto action = static_cast<Index>(row / model_.states());
                        const auto state = static_cast<Index>(row % model_.states());
                        append(out, action, state, actions_[action] + ' ' + state_values(state));
                      });
  }

  Factored factored(SparseView distribution) const {
    Factored parts;
    for (const auto& [state, chance] : distribution) {
      const Index visible = model_.visible_part(state);
      if (parts.visible.empty() || parts.visible.back().index != visible) {
        parts.visible.push_back({visible, 1});
        parts.hidden.emplace_back();
      }
      parts.hidden.back().push_back({state % hidden_.size(), chance});
    }
    for (std::size_t at = 0; parts.visible.size() > 1 && at < parts.visible.size(); ++at) {
      parts.visible[at].value = normalize(parts.hidden[at]);
    }
    return parts;
  }

  void append_entry(std::string& out, const std::string& instance, double number) const {
    composer_.append_entry(out, instance, {&number, 1});
  }

  void append_row(std::string& out, const std::string& instance, SparseView row,
                  const Values& columns) const {
    constexpr std::size_t kNumbersPerEntry = 30;
    if (row.size() * kNumbersPerEntry >= columns.size()) {
      return composer_.append_entry(out, instance + '-', to_dense(row, columns.size()));
    }
    for (const auto& [column, chance] : row) append_entry(out, instance + columns[column], chance);
  }

  /// APPL wants a row even for visible values that cannot occur, so those get the first hidden one.
  void append_hidden_by_visible(std::string& out, const std::string& instance,
                                const Factored& parts) const {
    for (std::size_t at = 0; at < parts.visible.size(); ++at) {
      const std::string given = instance + visible_[parts.visible[at].index] + ' ';
      if (parts.hidden[at][0].index != 0) append_entry(out, given + hidden_[0], 0);
      append_row(out, given, parts.hidden[at], hidden_);
    }
  }

  void write_start() {
    composer_.start_section();
    const Factored parts = factored(model_.start());
    if (has_visible_) {
      composer_.table("visible_0", "null");
      composer_.entry("-", to_dense(parts.visible, visible_.size()));
    }
    if (!has_hidden_) return;
    if (std::ranges::count(parts.hidden, parts.hidden[0]) == std::ssize(parts.hidden)) {
      composer_.table("state_0", "null");
      return composer_.entry("-", to_dense(parts.hidden[0], hidden_.size()));
    }
    composer_.table("state_0", "visible_0");
    composer_.entry("* " + hidden_[0], {1});
    composer_.entries(1, model_.start().size(), [&](std::string& out, std::size_t) {
      append_hidden_by_visible(out, "", parts);
    });
  }

  void write_visible_transitions() {
    composer_.table("visible_1", parents(0));
    write_rows(model_.data().transitions.nonzeros(), [&](std::string& out, Index action,
                                                         Index state, const std::string& instance) {
      append_row(out, instance, factored(model_.transitions(action, state)).visible, visible_);
    });
  }

  bool visible_is_random() const {
    const SparseMatrix& transitions = model_.data().transitions;
    for (std::size_t row = 0; row < transitions.rows(); ++row) {
      const SparseView next = transitions.row(row);
      if (model_.visible_part(next.front().index) != model_.visible_part(next.back().index)) {
        return true;
      }
    }
    return false;
  }

  void write_hidden_transitions() {
    const bool by_visible = visible_is_random();
    composer_.table("state_1", parents(0) + (by_visible ? " visible_1" : ""));
    if (by_visible) composer_.entry("* * * * " + hidden_[0], {1});
    write_rows(model_.data().transitions.nonzeros(),
               [&](std::string& out, Index action, Index state, const std::string& instance) {
                 const Factored parts = factored(model_.transitions(action, state));
                 if (by_visible) return append_hidden_by_visible(out, instance, parts);
                 append_row(out, instance, parts.hidden[0], hidden_);
               });
  }

  void write_emissions() {
    composer_.observation_section();
    composer_.table("obs_sensor", parents(1));
    write_rows(model_.data().emissions.nonzeros(),
               [&](std::string& out, Index action, Index state, const std::string& instance) {
                 const SparseView seen = model_.emissions(action, state);
                 SparseVector sensed(seen.begin(), seen.end());
                 for (Entry& entry : sensed) entry.index %= signals_.size();
                 append_row(out, instance, sensed, signals_);
               });
  }

  void write_rewards() {
    if (model_.data().objective == Objective::kCost) {
      notes_.emplace_back("POMDPX has only rewards, so each cost is written as a negative reward");
    }
    const bool by_outcome = has_outcome_table();
    if (model_.data().outcome_rewards && !by_outcome) {
      notes_.emplace_back(
          "rewards are averaged over next states and observations, since POMDPX would need too "
          "large a table for them");
    }
    composer_.reward_section(parents(0));
    composer_.entry(has_visible_ && has_hidden_ ? "* * *" : "* *", {0});
    write_rows(model_.data().rewards.size(),
               [&](std::string& out, Index action, Index state, const std::string& instance) {
                 const double reward =
                     model_.forbids(action, state) ? -kInfinity : model_.reward(action, state);
                 if (reward == 0 || (by_outcome && reward_varies(model_.data(), action, state)))
                   return;
                 append_entry(out, instance.substr(0, instance.size() - 1), reward);
               });
    if (by_outcome) write_outcome_rewards();
  }

  /// Readers hold a cell for each combination of a table's parents, and must accept the file.
  bool has_outcome_table() const {
    if (!model_.data().outcome_rewards) return false;
    constexpr double kMostCells = 5e6;
    const bool sensed = rewards_by_observation(model_);
    const auto rows = static_cast<double>(model_.data().rewards.size());
    const double cells_per_row =
        static_cast<double>(model_.states()) * (sensed ? signals_.size() : 1);
    return (has_hidden_ || !sensed) &&
           rows * cells_per_row <= std::clamp(1e4 * rows, kMostCells, 2e8);
  }

  void write_outcome_rewards() {
    const bool sensed = rewards_by_observation(model_);
    composer_.table("reward_outcome",
                    parents(0) + state_variables(1) + (sensed ? " obs_sensor" : ""));
    write_rows(model_.data().rewards.size(), [&](std::string& out, Index action, Index state,
                                                 const std::string& instance) {
      for (const auto& [next, seen, reward] : list_outcome_rewards(model_.data(), action, state)) {
        std::string outcome = instance + state_values(next);
        if (sensed) outcome += seen ? signals_[*seen % signals_.size()] : "*";
        append_entry(out, std::string(trimmed(outcome)), reward);
      }
    });
  }

  const Model& model_;
  Composer composer_;
  std::vector<std::string> notes_;
  Values visible_;
  Values hidden_;
  Values actions_;
  Values signals_;
  bool has_visible_;
  bool has_hidden_;
};

/// The step becomes part of what the agent sees.
Model unrolled_with_names(const Model& model, Index horizon) {
  const ModelData& own = model.data();
  ModelData data = unroll(model, horizon, own.terminal_values, model.discount());
  std::vector<std::string> names;
  names.reserve(data.states.size());
  for (Index state = 0; state < data.states.size(); ++state) {
    names.push_back(fmt::format("step{}-{}{}", state / model.states(),
                                own.states.named() ? "" : "s", own.states[state % model.states()]));
  }
  data.states = Names(std::move(names));
  return Model(std::move(data));
}

}  // namespace

std::vector<std::string> write(const Model& model, TextSink& sink) {
  const std::optional<Index> horizon = model.data().horizon;
  require_horizon_if_needed(model, horizon);
  if (!horizon) return PomdpxWriter(model, sink, split_names(model)).write();
  std::vector<std::string> notes = write(unrolled_with_names(model, *horizon), sink);
  notes.push_back(
      fmt::format("POMDPX has no steps, so the model is unrolled: each state has a copy for each "
                  "of {}, and one "
                  "for the end; rewards are means, and the last include any terminal values",
                  counted(*horizon, "step")));
  return notes;
}

}  // namespace pinch::pomdpx
