// The part of `FactoredModel` that samples.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "model/factored/tables.hpp"
#include "model/outcome_rewards.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

using Frame = std::array<Word, kMostFrameWords>;

Index unknown(Index /*slot*/) { return kNone; }

GenerativeTraits traits_of(const FactoredTables& tables) {
  GenerativeTraits traits{.actions = tables.actions,
                          .discount = tables.discount,
                          .state_words = tables.state_words,
                          .observation_words = tables.observation_words};
  RewardRange overall;
  for (const ActionRules& action : tables.rules) {
    RewardRange total{0, 0};
    for (const Index root : action.rewards) {
      RewardRange term;
      tables.diagrams.all_rows(root, unknown, [&](SparseView row) {
        if (sum(row) == -kInfinity) {
          traits.forbids_actions = true;
        } else {
          term.add(sum(row));
        }
        return true;
      });
      total = {total.low + term.low, total.high + term.high};
    }
    overall.add(total);
  }
  if (overall.low <= overall.high) {
    traits.min_reward = overall.low;
    traits.max_reward = overall.high;
  }
  return traits;
}

bool is_sink(const FactoredTables& tables, Index variable, Index value) {
  const Index after = tables.variables() + variable;
  const auto before = [&](Index slot) { return slot == variable ? value : kNone; };
  const auto both = [&](Index slot) { return slot == variable || slot == after ? value : kNone; };
  const auto keeps = [&](const Rule& rule) {
    const std::vector<Index>& slots = tables.outputs[rule.table].slots;
    if (std::ranges::count(slots, after) == 0) return true;
    return slots.size() == 1 && tables.diagrams.all_rows(rule.root, before, [&](SparseView row) {
      return row.empty() || (row.size() == 1 && row[0].index == value);
    });
  };
  const auto pays_nothing = [&](Index root) {
    return tables.diagrams.all_rows(
        root, both, [](SparseView row) { return row.empty() || row[0].value == -kInfinity; });
  };
  return std::ranges::all_of(tables.rules, [&](const ActionRules& action) {
    return std::ranges::all_of(action.changes, keeps) &&
           std::ranges::all_of(action.rewards, pays_nothing);
  });
}

/// Each table hashes its own number from `luck`, so that different agents meet the same luck.
void draw(const FactoredTables& tables, const std::vector<Rule>& rules, Word luck, Word* frame) {
  for (const Rule& rule : rules) {
    const SparseView row = tables.diagrams.row(rule.root, frame);
    if (row.empty()) {
      throw InputError(
          fmt::format("a case occurred for which the row of '{}' is missing, or does not sum to 1",
                      tables.outputs[rule.table].name));
    }
    const Index column = row.size() == 1 ? row[0].index : Random(luck, rule.table).sample(row);
    tables.set_outputs(rule.table, column, frame);
  }
}

/// States are mostly one word, which a call to copy would take longer over.
void copy_words(const Word* from, std::size_t count, Word* to) {
  to[0] = from[0];
  if (count > 1) std::copy_n(from + 1, count - 1, to + 1);
}

}  // namespace

FactoredModel::FactoredModel(std::shared_ptr<const FactoredTables> tables)
    : GenerativeModel(traits_of(*tables)), tables_(std::move(tables)) {
  for (Index variable = 0; variable < tables_->variables(); ++variable) {
    std::vector<bool> values(tables_->fields[variable].size);
    for (Index value = 0; value < values.size(); ++value) {
      values[value] = is_sink(*tables_, variable, value);
    }
    if (std::count(values.begin(), values.end(), true) > 0) sinks_.push_back({variable, values});
  }
}

void FactoredModel::draw_start(Words state, Random& random) const {
  std::ranges::fill(state, 0);
  draw(*tables_, tables_->start, random(), state.data());
}

double FactoredModel::step(Words state, Index action, Words observation, Random& random) const {
  const ActionRules& rules = tables_->rules[action];
  Frame frame;
  Word* const after = &frame[state.size()];
  Word* const seen = after + state.size();
  copy_words(state.data(), state.size(), frame.data());
  copy_words(state.data(), state.size(), after);
  const Word luck = random();
  draw(*tables_, rules.changes, luck, frame.data());
  first_observation({after, state.size()}, {seen, observation.size()});
  draw(*tables_, rules.sensors, luck, frame.data());
  copy_words(after, state.size(), state.data());
  copy_words(seen, observation.size(), observation.data());
  double reward = 0;
  for (const Index root : rules.rewards) reward += sum(tables_->diagrams.row(root, frame.data()));
  return reward;
}

bool FactoredModel::over(WordsView state) const {
  return std::ranges::any_of(
      sinks_, [&](const Sinks& sinks) { return sinks.values[value(state, sinks.variable)]; });
}

bool FactoredModel::ends_visibly() const {
  return std::ranges::all_of(
      sinks_, [&](const Sinks& sinks) { return tables_->is_visible(sinks.variable); });
}

bool FactoredModel::allowed(WordsView state, Index action) const {
  const auto before = [&](Index slot) {
    return slot < tables_->variables() ? value(state, slot) : kNone;
  };
  return std::ranges::all_of(tables_->rules[action].rewards, [&](Index root) {
    return tables_->diagrams.all_rows(root, before,
                                      [](SparseView row) { return sum(row) > -kInfinity; });
  });
}

std::optional<double> FactoredModel::likelihood(Index action, WordsView reached,
                                                WordsView observation) const {
  for (std::size_t word = 0; word < tables_->visible_bits.size(); ++word) {
    if (((reached[word] ^ observation[word]) & tables_->visible_bits[word]) != 0) return 0;
  }
  Frame frame;
  copy_words(reached.data(), reached.size(), &frame[reached.size()]);
  copy_words(observation.data(), observation.size(), &frame[2 * reached.size()]);
  double chance = 1;
  for (const Rule& rule : tables_->rules[action].sensors) {
    Index column = 0;
    for (const Index slot : tables_->outputs[rule.table].slots) {
      column = column * tables_->fields[slot].size + tables_->fields[slot].get(frame.data());
    }
    chance *= value_at(tables_->diagrams.row(rule.root, frame.data()), column);
  }
  return chance;
}

void FactoredModel::first_observation(WordsView state, Words observation) const {
  const std::vector<Word>& visible = tables_->visible_bits;
  for (std::size_t word = 0; word < observation.size(); ++word) {
    observation[word] = word < visible.size() ? state[word] & visible[word] : 0;
  }
}

void FactoredModel::reconcile(Words state, WordsView observation) const {
  const std::vector<Word>& visible = tables_->visible_bits;
  for (std::size_t word = 0; word < visible.size(); ++word) {
    state[word] = (state[word] & ~visible[word]) | (observation[word] & visible[word]);
  }
}

Index FactoredModel::value(WordsView state, Index variable) const {
  return tables_->fields[variable].get(state.data());
}

}  // namespace pinch
