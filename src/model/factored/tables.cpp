#include "model/factored/tables.hpp"

#include <algorithm>
#include <bit>

namespace pinch {
namespace {

/// Hands out fields, none of which straddles two words.
struct Packer {
  Index word = 0;
  Index used = 0;

  BitField add(Index size) {
    const auto bits = std::max<Index>(std::bit_width(size - 1), 1);
    if (used + bits > 64) *this = {word + 1, 0};
    used += bits;
    return {word, used - bits, size, (Word{1} << bits) - 1};
  }
};

bool forbids_by_hidden_below(const FactoredTables& tables, Index node) {
  if (node >= Diagrams::kLeaf) return false;
  const Diagrams& diagrams = tables.diagrams;
  const Diagrams::Test& test = diagrams.tests[node];
  if (test.slot >= tables.visible_variables) {
    const auto forbids = [](SparseView row) { return sum(row) == -kInfinity; };
    const auto unknown = [](Index) { return kNone; };
    return !diagrams.all_rows(node, unknown, std::not_fn(forbids));
  }
  return std::ranges::any_of(std::span(diagrams.edges).subspan(test.first_edge, test.field.size),
                             [&](Index child) { return forbids_by_hidden_below(tables, child); });
}

}  // namespace

void FactoredTables::lay_out() {
  Packer state;
  Packer observation;
  for (const FactoredVariable& variable : state_variables) {
    fields.push_back(state.add(variable.values.size()));
    if (!variable.visible) continue;
    ++visible_variables;
    observation = state;
    visible_bits.resize(state.word + 1);
    visible_bits.back() |= fields.back().mask << fields.back().shift;
  }
  state_words = state.word + 1;
  for (Index variable = 0; variable < variables(); ++variable) {
    fields.push_back(fields[variable]);
    fields.back().word += state_words;
  }
  for (const FactoredVariable& sensor : sensors) {
    fields.push_back(observation.add(sensor.values.size()));
    fields.back().word += 2 * state_words;
  }
  observation_words = observation.word + 1;
}

bool FactoredTables::forbids_by_hidden() const {
  return std::ranges::any_of(rules, [&](const ActionRules& action) {
    return std::ranges::any_of(action.rewards,
                               [&](Index root) { return forbids_by_hidden_below(*this, root); });
  });
}

}  // namespace pinch
