#include "io/models/pomdpx/reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "io/models/pomdpx/compile.hpp"
#include "io/models/pomdpx/flatten.hpp"
#include "io/models/pomdpx/parameter.hpp"

namespace pinch::pomdpx {
namespace {

struct Section {
  const char* name;
  Role output;
  std::string_view outputs;  ///< In words, as are the parents.
  std::vector<Role> parent_roles;
  std::string_view parents;
};

class PomdpxReader {
 public:
  explicit PomdpxReader(Document& document)
      : document_(document), variables_(document, document.child(document.root(), "Variable")) {}

  ParsedModel read(double discount, const FlattenIf& flatten_if) {
    using enum Role;
    if (!flatten_if) variables_.check_flat_size();
    Factors factors;
    factors.start = distributions({"InitialStateBelief",
                                   kPrevious,
                                   "a vnamePrev",
                                   {kPrevious},
                                   "other state variables, by their vnamePrev"});
    factors.transitions = distributions({"StateTransitionFunction",
                                         kCurrent,
                                         "a vnameCurr",
                                         {kAction, kPrevious, kCurrent},
                                         "actions and states"});
    factors.emissions = distributions({"ObsFunction",
                                       kObservation,
                                       "an <ObsVar>",
                                       {kAction, kCurrent, kObservation},
                                       "actions and the state reached (vnameCurr)"});
    factors.rewards = tables({"RewardFunction",
                              kReward,
                              "a <RewardVar>",
                              {kAction, kPrevious, kCurrent, kObservation},
                              "actions, states and observations"});
    document_.diagnostics().throw_errors();
    ParsedModel parsed;
    if (!flatten_if || flatten_if(flat_size(variables_, factors))) {
      variables_.check_flat_size();
      parsed.data = flatten(document_, variables_, std::move(factors));
      parsed.data.discount = discount;
    } else {
      auto compiled = std::make_shared<FactoredTables>(compile(document_, variables_, factors));
      compiled->discount = discount;
      parsed.factored = std::make_shared<const FactoredModel>(std::move(compiled));
    }
    renormalizer_.report(document_.diagnostics());
    return parsed;
  }

 private:
  std::vector<Factor> tables(const Section& section) {
    const char* kind = section.output == Role::kReward ? "Func" : "CondProb";
    std::vector<Factor> factors;
    for (const Element holder : document_.root().children(section.name)) {
      document_.allow_children(holder, {kind});
      for (const Element table : holder.children(kind)) factors.push_back(factor(table, section));
    }
    return factors;
  }

  Factor factor(Element table, const Section& section) {
    document_.allow_children(table, {"Var", "Parent", "Parameter"});
    const Element own = document_.child(table, "Var");
    const std::string_view name = trimmed(own.child_value());
    if (name.empty()) document_.fail(own, "<Var> names no variable");
    // The name of a reward may hold spaces; elsewhere, several names make a joint distribution.
    const bool reward = section.output == Role::kReward;
    VariableGroup outputs;
    for (const std::string_view word : reward ? std::vector{name} : document_.words(own)) {
      const Index number = variables_.find(word);
      if (variables_[number].role != section.output) {
        document_.fail(word, fmt::format("in <{}>, <Var> must name {}, which {} is not",
                                         section.name, section.outputs, quote(word)));
      }
      if (!reward) add_once(outputs, number, word);
    }
    FactorBuilder builder(document_, variables_, name,
                          parents(document_.child(table, "Parent"), section), outputs);
    read_parameter(document_, variables_, document_.child(table, "Parameter"), builder);
    return builder.finish(renormalizer_);
  }

  VariableGroup parents(Element list, const Section& section) const {
    const std::vector<std::string_view> words = document_.words(list);
    VariableGroup group;
    if (words.size() == 1 && words[0] == "null") return group;
    for (const std::string_view word : words) {
      const Index number = variables_.find(word);
      if (std::ranges::count(section.parent_roles, variables_[number].role) == 0) {
        document_.fail(word, fmt::format("{} cannot be a parent in <{}>, which may depend on {}",
                                         quote(word), section.name, section.parents));
      }
      add_once(group, number, word);
    }
    return group;
  }

  void add_once(VariableGroup& group, Index number, std::string_view word) const {
    if (std::ranges::count(group, number) > 0) {
      document_.fail(word, quote(word) + " is listed twice");
    }
    group.push_back(number);
  }

  /// One factor for each variable of the section, each after its parents.
  std::vector<Factor> distributions(const Section& section) {
    std::vector<Factor> factors = tables(section);
    const VariableGroup wanted = variables_.group(section.output);
    if (factors.empty() && section.output == Role::kPrevious &&
        wanted.size() == variables_.visible().size()) {
      return uniform_start(wanted);
    }
    std::vector<bool> pending(variables_.count());
    for (const Factor& each : factors) {
      for (const Axis& output : each.outputs) {
        if (pending[output.variable]) {
          document_.fail(each.name,
                         fmt::format("{} has two tables in <{}>",
                                     quote(variables_[output.variable].name), section.name));
        }
        pending[output.variable] = true;
      }
    }
    for (const Index number : wanted) {
      if (pending[number]) continue;
      const std::string_view name = variables_[number].name;
      document_.error(name, fmt::format("{} has no table in <{}>", quote(name), section.name));
    }
    sort_by_dependence(factors, pending);
    return factors;
  }

  void sort_by_dependence(std::vector<Factor>& factors, std::vector<bool>& pending) const {
    // Slow variables first, where there is a choice, so that flat rows come out in order.
    std::ranges::stable_sort(factors, std::greater(), [&](const Factor& each) {
      return variables_[each.outputs[0].variable].stride;
    });
    const auto is_ready = [&](const Factor& each) {
      return std::ranges::none_of(each.parents,
                                  [&](const Axis& axis) { return pending[axis.variable]; });
    };
    for (auto next = factors.begin(); next != factors.end(); ++next) {
      const auto ready = std::find_if(next, factors.end(), is_ready);
      if (ready == factors.end()) {
        document_.fail(next->name, fmt::format("the parents of {} lead in a circle: a variable "
                                               "depends on its own value in the same step",
                                               quote(next->name)));
      }
      std::rotate(next, ready, ready + 1);
      for (const Axis& output : next->outputs) pending[output.variable] = false;
    }
  }

  /// The format lets an MDP leave out its start.
  std::vector<Factor> uniform_start(const VariableGroup& states) {
    std::vector<Factor> factors;
    for (const Index state : states) {
      const std::string_view name = variables_[state].name;
      FactorBuilder builder(document_, variables_, name, {}, {state});
      const double chance = 1.0 / builder.columns();
      builder.write({kEvery}, {&chance, 1}, document_.offset(name));
      factors.push_back(builder.finish(renormalizer_));
    }
    return factors;
  }

  Document& document_;
  Variables variables_;
  Renormalizer renormalizer_;
};

}  // namespace

ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options,
                 const FlattenIf& flatten_if) {
  Document document(diagnostics);
  const Element root = document.root();
  document.allow_children(root, {"Description", "Discount", "Variable", "InitialStateBelief",
                                 "StateTransitionFunction", "ObsFunction", "RewardFunction"});
  const Element stated = document.optional_child(root, "Discount");
  const double discount = stated ? document.number(stated) : 1;
  if (const std::string fault = discount_fault(discount); !fault.empty()) {
    document.error(stated, fault);
  } else if (!stated && !options.discount) {
    document.error(root, "the discount is missing; add <Discount>, or give a `discount`");
  }
  ParsedModel parsed = PomdpxReader(document).read(options.discount.value_or(discount), flatten_if);
  parsed.discount_offset = document.offset(stated ? stated : root);
  return parsed;
}

}  // namespace pinch::pomdpx
