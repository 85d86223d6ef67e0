// The tables of a factored model, as decision diagrams that read packed states.
//
// Each action has its own diagrams, and none for a variable that it leaves alone. A diagram tests
// only what matters on its path, so it shows which variables are independent in which context.
#pragma once

#include <string>
#include <vector>

#include "pinch/factored_model.hpp"

namespace pinch {

/// Where a variable lies among packed words.
struct BitField {
  Index word;
  Index shift;
  Index size;  ///< The number of its values.
  Word mask;

  Index get(const Word* words) const { return static_cast<Index>(words[word] >> shift & mask); }
  void set(Word* words, Index value) const {
    words[word] = (words[word] & ~(mask << shift)) | Word{value} << shift;
  }
};

/// A step's *frame* is the state before, the state after and the observation, end to end. Its
/// *slots* are the state variables before, those after, and the sensors.
inline constexpr std::size_t kMostFrameWords = 512;

struct Diagrams {
  /// Marks a node that is a row, and no test.
  static constexpr Index kLeaf = Index{1} << 31;

  struct Test {
    BitField field;  ///< In the frame.
    Index slot;
    Index first_edge;
  };

  std::vector<Test> tests;
  std::vector<Index> edges;
  /// No two are equal. A reward's has the one column 0; a distribution that is missing is empty.
  SparseMatrix rows;

  /// The number of the row that a frame leads to.
  Index leaf(Index node, const Word* frame) const {
    while (node < kLeaf) node = edges[tests[node].first_edge + tests[node].field.get(frame)];
    return node - kLeaf;
  }
  SparseView row(Index node, const Word* frame) const { return rows.row(leaf(node, frame)); }

  /// Whether `holds(row)` wherever the node may lead; `known(slot)` is a value or `kNone`.
  template <typename Known, typename Holds>
  bool all_rows(Index node, const Known& known, const Holds& holds) const {
    if (node >= kLeaf) return holds(rows.row(node - kLeaf));
    const Test& test = tests[node];
    const Index value = known(test.slot);
    if (value != kNone) return all_rows(edges[test.first_edge + value], known, holds);
    for (Index each = 0; each < test.field.size; ++each) {
      if (!all_rows(edges[test.first_edge + each], known, holds)) return false;
    }
    return true;
  }
};

/// What one table gives values to. The columns of its rows combine them, the last fastest.
struct TableOutputs {
  std::string name;
  std::vector<Index> slots;
};

/// A table's diagram for one action.
struct Rule {
  Index table;
  Index root;
};

/// Each rule comes after those whose outputs it tests.
struct ActionRules {
  std::vector<Rule> changes;
  std::vector<Rule> sensors;
  std::vector<Index> rewards;  ///< Roots, whose rewards add up. Minus infinity forbids the action.
};

struct FactoredTables {
  std::vector<FactoredVariable> state_variables;  ///< The visible ones first.
  std::vector<FactoredVariable> sensors;
  Index visible_variables = 0;
  char state_separator = '_';
  char observation_separator = '_';
  Names actions;
  double discount = 1;
  FlatSize flat_size;

  /// By slot. A visible variable has the same place in an observation as in a state.
  std::vector<BitField> fields;
  Index state_words = 0;
  Index observation_words = 0;
  std::vector<Word> visible_bits;  ///< Of the first words of either.

  Diagrams diagrams;
  std::vector<TableOutputs> outputs;  ///< By table.
  std::vector<Rule> start;
  std::vector<ActionRules> rules;  ///< By action.

  Index variables() const { return static_cast<Index>(state_variables.size()); }
  bool is_visible(Index slot) const {
    return slot < 2 * variables() && slot % variables() < visible_variables;
  }

  void set_outputs(Index table, Index column, Word* frame) const {
    const std::vector<Index>& slots = outputs[table].slots;
    for (std::size_t at = slots.size() - 1; at > 0; --at) {
      fields[slots[at]].set(frame, column % fields[slots[at]].size);
      column /= fields[slots[at]].size;
    }
    fields[slots[0]].set(frame, column);
  }

  /// Packs the variables that have been declared.
  void lay_out();
  /// Whether it can depend on more than the visible variables whether an action is forbidden.
  bool forbids_by_hidden() const;
};

}  // namespace pinch
