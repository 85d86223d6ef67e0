#include "model/factored/decomposition.hpp"

#include <algorithm>
#include <array>

namespace pinch {

/// Each of its steps returns false if the model is not of the kind.
class Decomposer {
 public:
  Decomposer(const FactoredModel& model, Decomposition& parts)
      : model_(model), tables_(model.tables()), parts_(parts) {
    parts.tables_ = &tables_;
  }

  bool run() {
    if (!lay_out() || !read_start()) return false;
    for (const Word word : parts_.visible_words_) {
      bool any_allowed = false;
      for (Index action = 0; action < parts_.actions(); ++action) {
        parts_.moves_.emplace_back();
        frame_[0] = word;
        if (!model_.allowed(WordsView(frame_).first(tables_.state_words), action)) continue;
        if (!read_moves(tables_.rules[action])) return false;
        any_allowed = true;
      }
      if (!any_allowed) return false;
    }
    return true;
  }

 private:
  static constexpr double kMostContexts = 5e5;
  static constexpr double kMostCells = 2e7;

  bool lay_out() {
    double visible = 1;
    double places = 1;
    for (Index variable = 0; variable < tables_.variables(); ++variable) {
      const Index size = tables_.fields[variable].size;
      if (tables_.is_visible(variable)) {
        visible *= size;
      } else {
        places += size;
        parts_.offsets_.push_back(parts_.offsets_.back() + size);
      }
    }
    const double contexts = visible * parts_.actions();
    const auto sensors = static_cast<double>(tables_.sensors.size());
    if (contexts > kMostContexts || contexts * (places + sensors) > kMostCells ||
        tables_.visible_bits.size() > 1) {
      return false;
    }
    parts_.pays_.resize(parts_.hidden_variables());
    for (Index number = 0; number < static_cast<Index>(visible); ++number) {
      Word& word = parts_.visible_words_.emplace_back();
      for (Index rest = number, variable = tables_.visible_variables; variable-- > 0;) {
        tables_.fields[variable].set(&word, rest % tables_.fields[variable].size);
        rest /= tables_.fields[variable].size;
      }
    }
    return true;
  }

  const std::vector<Index>& outputs(const Rule& rule) const {
    return tables_.outputs[rule.table].slots;
  }
  bool is_visible(const Rule& rule) const {
    return std::ranges::all_of(outputs(rule), [&](Index slot) { return tables_.is_visible(slot); });
  }
  Index hidden_in(Index slot) const {
    return slot % tables_.variables() - tables_.visible_variables;
  }

  /// The one other slot that the node tests, given the frame's visible values, is put in `found`.
  bool tests_one_slot(Index node, Index& found) const {
    bool several = false;
    const auto known = [&](Index slot) {
      if (tables_.is_visible(slot)) return tables_.fields[slot].get(frame_.data());
      several = several || (found != kNone && found != slot);
      found = slot;
      return kNone;
    };
    return tables_.diagrams.all_rows(node, known, [&](SparseView) { return !several; });
  }

  /// Calls `visit(chance)` with each outcome of the visible rules in the frame.
  template <typename Visit>
  bool for_each_outcome(std::span<const Rule> rules, double chance, const Visit& visit) {
    while (!rules.empty() && !is_visible(rules[0])) rules = rules.subspan(1);
    if (rules.empty()) return visit(chance);
    Index slot = kNone;
    if (!tests_one_slot(rules[0].root, slot) || slot != kNone) return false;
    const SparseView row = tables_.diagrams.row(rules[0].root, frame_.data());
    return !row.empty() && std::ranges::all_of(row, [&](const Entry& entry) {
      tables_.set_outputs(rules[0].table, entry.index, frame_.data());
      return for_each_outcome(rules.subspan(1), chance * entry.value, visit);
    });
  }

  bool read_start() {
    parts_.start_roots_.resize(parts_.hidden_variables());
    const auto read_hidden = [&](const Rule& rule) {
      if (is_visible(rule)) return true;
      if (outputs(rule).size() > 1) return false;
      parts_.start_roots_[hidden_in(outputs(rule)[0])] = rule.root;
      Index slot = kNone;
      return tests_one_slot(rule.root, slot) && slot == kNone &&
             !tables_.diagrams.row(rule.root, frame_.data()).empty();
    };
    const bool read = for_each_outcome(tables_.start, 1, [&](double chance) {
      parts_.visible_start_.push_back({parts_.visible_in(frame_.data()), chance});
      return std::ranges::all_of(tables_.start, read_hidden);
    });
    std::ranges::sort(parts_.visible_start_, {}, &Entry::index);
    return read;
  }

  bool read_moves(const ActionRules& rules) {
    frame_[tables_.state_words] = frame_[0];
    std::vector<VisibleMove>& moves = parts_.moves_.back();
    const bool read = for_each_outcome(rules.changes, 1, [&](double chance) {
      moves.push_back({parts_.visible_in(&frame_[tables_.state_words]), chance});
      VisibleMove& move = moves.back();
      cells_ += static_cast<double>(1 + rules.sensors.size());
      return cells_ + static_cast<double>(parts_.rows_.size()) <= kMostCells &&
             read_changes(rules, move) && read_sensors(rules, move) && read_rewards(rules, move);
    });
    std::ranges::sort(moves, {}, &VisibleMove::to);
    return read;
  }

  /// Stores the node's rows, if it tests at most one other slot, and that one is in this range.
  std::optional<Dependence> dependence(Index node, Index first_slot, Index end_slot, Index slot) {
    if (!tests_one_slot(node, slot)) return std::nullopt;
    if (slot != kNone && (slot < first_slot || slot >= end_slot)) return std::nullopt;
    const Dependence made{slot == kNone ? kNone : hidden_in(slot),
                          static_cast<Index>(parts_.rows_.size())};
    for (Index value = 0; value < size(made); ++value) {
      if (slot != kNone) tables_.fields[slot].set(frame_.data(), value);
      parts_.rows_.push_back(tables_.diagrams.leaf(node, frame_.data()));
    }
    return made;
  }

  Index size(const Dependence& on) const {
    return on.variable == kNone ? 1 : parts_.field(on.variable).size;
  }
  template <typename Holds>
  bool every_row(const Dependence& on, const Holds& holds) const {
    for (Index value = 0; value < size(on); ++value) {
      if (!holds(value, parts_.row(on, value))) return false;
    }
    return true;
  }
  bool complete(const Dependence& on) const {
    return every_row(on, [](Index, SparseView row) { return !row.empty(); });
  }
  /// A diagram may test a variable that makes no difference in this context.
  Dependence simplified(Dependence on) const {
    const SparseView first = parts_.row(on, 0);
    if (every_row(on, [&](Index, SparseView row) { return std::ranges::equal(row, first); })) {
      on.variable = kNone;
    }
    return on;
  }

  bool read_changes(const ActionRules& rules, VisibleMove& move) {
    for (const Rule& rule : rules.changes) {
      if (is_visible(rule)) continue;
      if (outputs(rule).size() > 1) return false;
      const Index own = outputs(rule)[0] - tables_.variables();
      const std::optional<Dependence> on = dependence(rule.root, own, own + 1, own);
      if (!on || !complete(*on)) return false;
      const auto stays = [](Index value, SparseView row) { return value_at(row, value) == 1; };
      if (every_row(*on, stays)) {
        parts_.rows_.resize(on->first_row);
      } else {
        move.changes.push_back(*on);
      }
    }
    return true;
  }

  bool read_sensors(const ActionRules& rules, VisibleMove& move) {
    const Index first_sensor = 2 * tables_.variables();
    move.sensors.resize(tables_.sensors.size());
    for (const Rule& rule : rules.sensors) {
      const std::optional<Dependence> on =
          dependence(rule.root, tables_.variables(), first_sensor, kNone);
      if (outputs(rule).size() > 1 || !on || !complete(*on)) return false;
      move.sensors[outputs(rule)[0] - first_sensor] = simplified(*on);
    }
    return true;
  }

  bool read_rewards(const ActionRules& rules, VisibleMove& move) {
    for (const Index root : rules.rewards) {
      const std::optional<Dependence> on = dependence(root, 0, tables_.variables(), kNone);
      if (!on) return false;
      if (simplified(*on).variable == kNone) {
        move.reward += sum(parts_.row(*on, 0));
        parts_.rows_.resize(on->first_row);
      } else {
        move.rewards.push_back(*on);
        parts_.pays_[on->variable] = true;
      }
    }
    return true;
  }

  const FactoredModel& model_;
  const FactoredTables& tables_;
  Decomposition& parts_;
  std::array<Word, kMostFrameWords> frame_{};
  double cells_ = 0;
};

std::optional<Decomposition> Decomposition::of(const FactoredModel& model) {
  Decomposition parts;
  if (model.tables().forbids_by_hidden() || !Decomposer(model, parts).run()) return std::nullopt;
  return parts;
}

Index Decomposition::visible_in(const Word* words) const {
  Index visible = 0;
  for (const BitField& each : std::span(tables_->fields).first(tables_->visible_variables)) {
    visible = visible * each.size + each.get(words);
  }
  return visible;
}

SparseView Decomposition::hidden_start(Index visible, Index hidden) const {
  return tables_->diagrams.row(start_roots_[hidden], &visible_words_[visible]);
}

Index Decomposition::first_allowed(Index visible) const {
  Index action = 0;
  while (moves(visible, action).empty()) ++action;
  return action;
}

}  // namespace pinch
