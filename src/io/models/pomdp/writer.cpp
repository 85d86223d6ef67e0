#include "io/models/pomdp/writer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/models/pomdp/preamble.hpp"
#include "io/text/printing.hpp"
#include "model/outcome_rewards.hpp"

namespace pinch::pomdp {
namespace {

constexpr std::size_t kBytesPerLine = 50;  // Roughly.

/// Always with a point and never with an exponent: other readers pass integers through 32 bits, and
/// R's takes no exponents.
void append_decimal(std::string& out, double value) {
  if (std::isinf(value)) {
    out += value < 0 ? "-inf" : "inf";
    return;
  }
  const std::size_t begin = out.size();
  append_fixed(out, value);
  if (out.find('.', begin) == std::string::npos) out += ".0";
}

/// A space and a number for every column, and the end of the line.
void append_dense(std::string& out, SparseView row, Index columns) {
  for (const double chance : to_dense(row, columns)) append_decimal(out += ' ', chance);
  out += '\n';
}

class PomdpWriter {
 public:
  PomdpWriter(const Model& model, TextSink& sink)
      : model_(model), sink_(sink), mdp_(model.states() > 1 && model.hidden_values() == 1) {}

  std::vector<std::string> write() {
    if (!mdp_ && model_.roots().size() > 1) {
      throw InputError(
          "cannot write this model as .pomdp: its agent sees part of an uncertain first state "
          "before acting, which that format cannot say");
    }
    const ModelData& data = model_.data();
    std::string discount;
    append_decimal(discount, data.discount);
    sink_.print("discount: {}\nvalues: {}\n", discount,
                data.objective == Objective::kCost ? "cost" : "reward");
    states_ = declare("states", data.states);
    actions_ = declare("actions", data.actions);
    if (!mdp_) observations_ = declare("observations", data.observations);
    write_start();
    write_ending();
    write_rows('T', data.transitions, states_);
    if (!mdp_) write_rows('O', data.emissions, observations_);
    write_rewards(model_);
    for (const Change& change : data.changes) write_change(change);
    if (mdp_ && std::ranges::any_of(model_.phases(), [](const Model* each) {
          return rewards_by_observation(*each);
        })) {
      notes_.emplace_back("rewards are averaged, since an MDP has no observations");
    }
    if (!model_.ordinary()) {
      notes_.emplace_back(
          "other programs do not read infinite rewards or the lines about steps; for APPL, write "
          "POMDPX");
    }
    return std::move(notes_);
  }

 private:
  /// Returns the words that statements are to use.
  Names declare(std::string_view keyword, const Names& names) {
    std::vector<std::string> words;
    for (Index index = 0; names.named() && index < names.size(); ++index) {
      words.push_back(names[index]);
    }
    if (!words.empty() && !reads_as_names({words.begin(), words.end()})) {
      notes_.push_back(
          fmt::format("the {} are numbered, since .pomdp cannot hold their names", keyword));
      words.clear();
    }
    sink_.print("{}:", keyword);
    if (words.empty()) sink_.print(" {}", names.size());
    for (const std::string& word : words) sink_.print(" {}", word);
    sink_.print("\n");
    return words.empty() ? Names(names.size()) : names;
  }

  void write_start() {
    if (mdp_ && model_.start().size() == 1) {
      return sink_.print("start: {}\n", states_[model_.start()[0].index]);
    }
    std::string chances;
    append_dense(chances, model_.start(), model_.states());
    sink_.print("start:{}", chances);
  }

  void write_ending() {
    const ModelData& data = model_.data();
    if (data.horizon) sink_.print("horizon: {}\n", *data.horizon);
    if (data.terminal_values.empty()) return;
    std::string values;
    for (const double value : data.terminal_values)
      append_decimal(values += ' ', model_.in_own_units(value));
    sink_.print("terminal-values:{}\n", values);
  }

  /// Writes each table that differs afresh.
  void write_change(const Change& change) {
    const ModelData& before = model_.at_step(change.step - 1).data();
    const ModelData& now = change.model->data();
    sink_.print("\nfrom-step: {}\n", change.step);
    if (now.transitions != before.transitions) {
      sink_.print("T: * : * : * 0.0");
      write_rows('T', now.transitions, states_);
    }
    if (now.emissions != before.emissions) {
      sink_.print("O: * : * : * 0.0");
      write_rows('O', now.emissions, observations_);
    }
    if (now.rewards != before.rewards || now.forbidden != before.forbidden || now.outcome_rewards ||
        before.outcome_rewards) {
      write_rewards(*change.model);
    }
  }

  /// Such as `T: action : state`.
  void append_head(std::string& out, char table, std::size_t row) const {
    ((out += table) += ": ") += actions_[static_cast<Index>(row / model_.states())];
    (out += " : ") += states_[static_cast<Index>(row % model_.states())];
  }

  void write_rows(char table, const SparseMatrix& matrix, const Names& columns) {
    sink_.print("\n");
    sink_.records(matrix.rows(), matrix.nonzeros() * kBytesPerLine,
                  [&](std::string& out, std::size_t row) {
                    const SparseView entries = matrix.row(row);
                    if (entries.size() >= 3 && entries.size() * 4 >= columns.size()) {
                      append_head(out, table, row);
                      return append_dense(out += '\n', entries, columns.size());
                    }
                    for (const auto& [column, chance] : entries) {
                      append_head(out, table, row);
                      (out += " : ") += columns[column];
                      append_decimal(out += ' ', chance);
                      out += '\n';
                    }
                  });
  }

  std::string outcome_fields(const OutcomeReward& outcome) const {
    if (mdp_) return fmt::format(" : {} ", states_[outcome.next]);
    return fmt::format(" : {} : {} ", states_[outcome.next],
                       outcome.observation ? observations_[*outcome.observation] : "*");
  }

  void write_rewards(const Model& model) {
    // Other readers crash on a file without any reward.
    const std::string_view outcomes = mdp_ ? " : * " : " : * : * ";
    sink_.print("\nR: * : *{}0.0\n", outcomes);
    const bool averaged = mdp_ && rewards_by_observation(model);
    const std::vector<double>& rewards = model.data().rewards;
    sink_.records(
        rewards.size(), rewards.size() * kBytesPerLine, [&](std::string& out, std::size_t row) {
          const auto append = [&](std::string_view outcome, double reward) {
            append_head(out, 'R', row);
            append_decimal(out += outcome, model.in_own_units(reward));
            out += '\n';
          };
          const auto action = static_cast<Index>(row / model.states());
          const auto state = static_cast<Index>(row % model.states());
          if (model.forbids(action, state)) return append(outcomes, -kInfinity);
          if (averaged || !reward_varies(model.data(), action, state)) {
            if (rewards[row] != 0) append(outcomes, rewards[row]);
            return;
          }
          for (const OutcomeReward& each : list_outcome_rewards(model.data(), action, state)) {
            append(outcome_fields(each), each.reward);
          }
        });
  }

  const Model& model_;
  TextSink& sink_;
  bool mdp_;
  Names states_;
  Names actions_;
  Names observations_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> write(const Model& model, TextSink& sink) {
  return PomdpWriter(model, sink).write();
}

}  // namespace pinch::pomdp
