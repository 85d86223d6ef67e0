#include "io/models/pomdpx/compile.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "pinch/random.hpp"

namespace pinch::pomdpx {
namespace {

/// Makes each row and each test once, so that equal diagrams are the same node.
class DiagramBuilder {
 public:
  explicit DiagramBuilder(FactoredTables& tables) : tables_(tables) {}

  Index leaf(SparseView row) {
    RowKey key;
    for (const auto& [column, value] : row) key.emplace_back(column, value);
    SparseMatrix& rows = tables_.diagrams.rows;
    const auto [found, is_new] = leaves_.emplace(std::move(key), static_cast<Index>(rows.rows()));
    if (is_new) rows.add_row(row);
    return Diagrams::kLeaf + found->second;
  }

  Index test(Index slot, std::vector<Index> children) {
    if (std::ranges::count(children, children[0]) == std::ssize(children)) return children[0];
    Diagrams& diagrams = tables_.diagrams;
    children.push_back(slot);
    const auto [found, is_new] = tests_.emplace(children, diagrams.tests.size());
    if (is_new) {
      diagrams.tests.push_back(
          {tables_.fields[slot], slot, static_cast<Index>(diagrams.edges.size())});
      diagrams.edges.insert(diagrams.edges.end(), children.begin(), children.end() - 1);
    }
    return found->second;
  }

 private:
  using RowKey = std::vector<std::pair<Index, double>>;

  FactoredTables& tables_;
  std::unordered_map<RowKey, Index, boost::hash<RowKey>> leaves_;
  std::unordered_map<std::vector<Index>, Index, boost::hash<std::vector<Index>>> tests_;
};

bool forbids_somewhere(const Factor& reward) {
  return std::ranges::any_of(reward.origins,
                             [](const RowOrigin& row) { return row.sum == -kInfinity; });
}

class Compiler {
 public:
  Compiler(Document& document, const Variables& variables, const Factors& factors)
      : document_(document),
        variables_(variables),
        factors_(factors),
        slots_(variables.count()),
        values_(variables.count()),
        forbids_(std::ranges::any_of(factors.rewards, forbids_somewhere)) {}

  FactoredTables run() {
    declare();
    for (const Factor& factor : factors_.start) {
      const Index table = begin_table(factor);
      tables_.start.push_back({table, diagram(0, false).node});
    }
    for (const Factor& factor : factors_.transitions) add_rules(factor, &ActionRules::changes);
    for (const Factor& factor : factors_.emissions) add_rules(factor, &ActionRules::sensors);
    const Index nothing = builder_.leaf({});
    for (const Factor& factor : factors_.rewards) {
      begin_table(factor);
      for_each_action([&](ActionRules& rules, Index root) {
        if (root != nothing) rules.rewards.push_back(root);
      });
    }
    document_.diagnostics().throw_errors();
    return std::move(tables_);
  }

 private:
  struct Compiled {
    Index node;
    bool by_action;  ///< If not, it serves every action.
  };

  void declare() {
    Index slot = 0;
    for (const Role role : {Role::kPrevious, Role::kCurrent, Role::kObservation}) {
      for (const Index number : variables_.group(role)) {
        slots_[number] = slot++;
        if (role == Role::kPrevious) continue;
        (role == Role::kCurrent ? tables_.state_variables : tables_.sensors)
            .push_back({printable(variables_[number].name), variables_.names({number}),
                        variables_[number].visible});
      }
    }
    tables_.state_separator = variables_.separator(variables_.group(Role::kCurrent)).value_or('/');
    tables_.observation_separator = variables_.separator(variables_.seen()).value_or('/');
    tables_.actions = variables_.names(variables_.group(Role::kAction));
    tables_.flat_size = flat_size(variables_, factors_);
    tables_.rules.resize(tables_.actions.size());
    tables_.lay_out();
  }

  Index begin_table(const Factor& factor) {
    factor_ = &factor;
    for_every_action_.assign(factor.tree.cells.size(), kNone);
    leaves_.assign(factor.origins.size(), kNone);
    TableOutputs& outputs = tables_.outputs.emplace_back(TableOutputs{printable(factor.name)});
    for (const Axis& axis : factor.outputs) outputs.slots.push_back(slots_[axis.variable]);
    return static_cast<Index>(tables_.outputs.size() - 1);
  }

  template <typename Take>
  void for_each_action(const Take& take) {
    for (Index action = 0; action < tables_.actions.size(); ++action) {
      decode_parents(variables_, *factor_, Role::kAction, action, values_);
      take(tables_.rules[action], diagram(0, false).node);
    }
  }

  void add_rules(const Factor& factor, std::vector<Rule> ActionRules::*list) {
    const Index table = begin_table(factor);
    const Index unchanged = identity(factor);
    for_each_action([&](ActionRules& rules, Index root) {
      if (root != unchanged) (rules.*list).push_back({table, root});
    });
  }

  /// The diagram that keeps the factor's variable as it was, if there can be one.
  Index identity(const Factor& factor) {
    const Axis& output = factor.outputs[0];
    if (factor.outputs.size() > 1 || variables_[output.variable].role != Role::kCurrent) {
      return kNone;
    }
    std::vector<Index> children(output.size);
    for (Index value = 0; value < output.size; ++value) {
      children[value] = builder_.leaf(SparseVector{{value, 1}});
    }
    return builder_.test(slots_[Variables::previous(output.variable)], std::move(children));
  }

  /// `in_doubt` says that the path tests the output of another table of the same section.
  Compiled diagram(Index place, bool in_doubt) {
    if (for_every_action_[place] != kNone) return {for_every_action_[place], false};
    const Index cell = factor_->tree.cells[place];
    if (cell >= RowTree::kLeaf) return {leaf(cell - RowTree::kLeaf, in_doubt), false};
    const Axis& axis = factor_->parents[factor_->tree.cells[cell]];
    const Role role = variables_[axis.variable].role;
    Index& value = values_[axis.variable];
    if (role == Role::kAction) return {diagram(cell + 1 + value, in_doubt).node, true};

    document_.spend(axis.size, document_.offset(factor_->name));
    in_doubt = in_doubt ||
               (!factor_->outputs.empty() && role == variables_[factor_->outputs[0].variable].role);
    std::vector<Index> children(axis.size);
    bool by_action = false;
    for (value = 0; value < axis.size; ++value) {
      const Compiled child = diagram(cell + 1 + value, in_doubt);
      children[value] = child.node;
      by_action = by_action || child.by_action;
    }
    value = 0;
    const Index node = builder_.test(slots_[axis.variable], std::move(children));
    if (!by_action) for_every_action_[place] = node;
    return {node, by_action};
  }

  Index leaf(Index number, bool in_doubt) {
    const SparseView row = factor_->rows.row(number);
    // A forbidden action needs no rows, so its absence shows only when one is needed.
    const bool excused = in_doubt || (forbids_ && number == 0) || factor_->outputs.empty();
    if (row.empty() && !excused && reported_.emplace(factor_, number).second) {
      report_row(document_, variables_, *factor_, values_);
    }
    if (leaves_[number] == kNone) leaves_[number] = builder_.leaf(row);
    return leaves_[number];
  }

  Document& document_;
  const Variables& variables_;
  const Factors& factors_;
  FactoredTables tables_;
  DiagramBuilder builder_{tables_};
  std::vector<Index> slots_;   ///< By variable, as are the values.
  std::vector<Index> values_;  ///< Of the action, and along the path.
  bool forbids_;
  std::set<std::pair<const Factor*, Index>> reported_;

  const Factor* factor_ = nullptr;
  std::vector<Index> for_every_action_;  ///< By cell of its tree.
  std::vector<Index> leaves_;            ///< By its row.
};

double row_width(const std::vector<Factor>& factors, const std::vector<Index>& values) {
  double width = 1;
  for (const Factor& factor : factors) {
    width *= std::max(1.0, static_cast<double>(factor.rows.row(factor.row_at(values)).size()));
  }
  return width;
}

}  // namespace

FlatSize flat_size(const Variables& variables, const Factors& factors) {
  constexpr int kSampledRows = 500;
  FlatSize size{.states = variables.combinations(variables.group(Role::kCurrent)),
                .actions = variables.combinations(variables.group(Role::kAction)),
                .observations = variables.combinations(variables.seen())};
  Random random(0);
  std::vector<Index> values(variables.count());
  double widths = 0;
  for (int sample = 0; sample < kSampledRows; ++sample) {
    for (Index each = 0; each < values.size(); ++each) {
      values[each] = random.below(variables[each].size);
    }
    widths += row_width(factors.transitions, values) + row_width(factors.emissions, values);
  }
  size.probabilities = size.states * size.actions * (widths / kSampledRows);
  return size;
}

FactoredTables compile(Document& document, const Variables& variables, const Factors& factors) {
  return Compiler(document, variables, factors).run();
}

}  // namespace pinch::pomdpx
