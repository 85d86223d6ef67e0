#include "pinch/c_header.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "controllers/policy_value.hpp"
#include "io/text/escape.hpp"
#include "pinch/agent.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

std::string in_capitals(std::string word) {
  for (char& byte : word) {
    if (byte >= 'a' && byte <= 'z') byte = static_cast<char>(byte - 'a' + 'A');
  }
  return word;
}

/// The items, in lines of an initializer.
std::string wrapped(const std::vector<std::string>& items, std::string_view gap) {
  constexpr std::size_t kWidth = 100;
  std::string text = "   ";
  std::size_t line_start = 0;
  for (const std::string& item : items) {
    if (text.size() - line_start + item.size() >= kWidth) {
      line_start = text.size();
      text += "\n   ";
    }
    text += fmt::format("{}{},", text.size() - line_start <= 4 ? " " : gap, item);
  }
  return text;
}

std::string c_array(std::string_view name, const std::vector<Index>& numbers) {
  const Index largest = std::ranges::max(numbers);
  std::vector<std::string> items(numbers.size());
  std::ranges::transform(numbers, items.begin(), [](Index each) { return std::to_string(each); });
  return fmt::format("  static const uint_least{}_t {}[{}] = {{\n{}\n  }};\n",
                     largest < 0x100     ? 8
                     : largest < 0x10000 ? 16
                                         : 32,
                     name, numbers.size(), wrapped(items, ""));
}

/// The nodes that the start can reach, in one list whatever their stage.
struct FlatController {
  FlatController(const Model& model, const Policy& policy) : starts(start_nodes(policy, model)) {
    const std::vector<std::vector<bool>> reachable = reachable_nodes(policy, starts);
    std::vector<std::vector<Index>> numbers(policy.stages.size());
    for (auto stage = static_cast<Index>(policy.stages.size()); stage-- > 0;) {
      for (Index node = 0; node < reachable[stage].size(); ++node) {
        numbers[stage].push_back(static_cast<Index>(actions.size()));
        if (reachable[stage][node]) actions.push_back(policy.stages[stage].nodes[node].action);
      }
    }
    for (auto stage = static_cast<Index>(policy.stages.size()); stage-- > 0;) {
      const Index next = stage_after(stage, policy.finite);
      for (Index node = 0; node < reachable[stage].size(); ++node) {
        if (!reachable[stage][node]) continue;
        std::vector<Link>& row = links.emplace_back();
        if (next != kNone) row = policy.stages[stage].nodes[node].links;
        for (Link& link : row) link.node = numbers[next][link.node];
      }
    }
    for (Index& start : starts) start = numbers.back()[start];
  }

  Index size() const { return static_cast<Index>(actions.size()); }

  std::vector<Index> starts;  ///< By root.
  std::vector<Index> actions;
  std::vector<std::vector<Link>> links;
};

class HeaderWriter {
 public:
  HeaderWriter(const Model& model, const Policy& policy, std::string name)
      : model_(model),
        policy_(policy),
        controller_(model, policy),
        name_(std::move(name)),
        capitals_(in_capitals(name_)),
        one_start_(std::ranges::count(controller_.starts, controller_.starts[0]) ==
                   std::ssize(controller_.starts)) {}

  std::string text() const {
    const ModelData& data = model_.data();
    return fmt::format(
        R"(/* A controller of {nodes} nodes, written by Pinch. It is C99, and allocates nothing.
 *
 * {value}
 *
 *   {name}_node node = {name}_start({visible});
 *   while (node != {NAME}_NONE) {{
 *     act({name}_action(node));
 *     node = {name}_next(node, observe());
 *   }}
 */
#ifndef {NAME}_PINCH_H
#define {NAME}_PINCH_H

#include <stdint.h>

typedef int_least32_t {name}_node;

#define {NAME}_NONE (-1)
#define {NAME}_NODES {nodes}
#define {NAME}_ACTIONS {action_count}
#define {NAME}_OBSERVATIONS {observation_count}

{actions}
{observations}
{start}
/* {NAME}_NONE if there is no such node. */
static inline int {name}_action({name}_node node) {{
{action_table}  return node >= 0 && node < {NAME}_NODES ? (int)actions[node] : {NAME}_NONE;
}}

/* {NAME}_NONE after the last step of a horizon, or if the node has no link for the observation. */
static inline {name}_node {name}_next({name}_node node, int observation) {{
{next}}}

#endif
)",
        fmt::arg("name", name_), fmt::arg("NAME", capitals_), fmt::arg("nodes", controller_.size()),
        fmt::arg("value", value_comment()), fmt::arg("visible", one_start_ ? "" : "visible"),
        fmt::arg("action_count", model_.actions()),
        fmt::arg("observation_count", model_.observations()),
        fmt::arg("actions", names("action", data.actions)),
        fmt::arg("observations", names("observation", data.observations)),
        fmt::arg("start", start_function()),
        fmt::arg("action_table", c_array("actions", controller_.actions)),
        fmt::arg("next", next_body()));
  }

 private:
  /// From the links themselves, whatever values came with them, and rounded to the safe side.
  std::string value_comment() const {
    const bool costs = model_.data().objective == Objective::kCost;
    const char* unit = costs ? "cost" : "reward";
    try {
      const double value = exact_return(model_, policy_);
      const double digit = std::pow(10, std::floor(std::log10(std::abs(value))) - 6);
      const double safe = value == 0 ? 0 : std::floor(value / digit) * digit;
      return fmt::format("Proven value: at discount {}, its expected {}{} is at {} {:.7g}.",
                         model_.discount(), unit,
                         policy_.finite ? fmt::format(" in {} steps", policy_.stages.size()) : "",
                         costs ? "most" : "least", model_.in_own_units(safe));
    } catch (const InputError&) {
      return fmt::format("No total {} could be proven for it.", unit);
    }
  }

  /// An enum, and a function that gives each name as the model has it.
  std::string names(std::string_view kind, const Names& all) const {
    if (!all.named()) return fmt::format("/* The model numbers its {}s from 0. */\n", kind);
    std::string constants;
    std::vector<std::string> strings;
    std::set<std::string> taken;
    for (Index index = 0; index < all.size(); ++index) {
      std::string constant =
          in_capitals(identifier(fmt::format("{}_{}_{}", name_, kind, all[index])));
      while (!taken.insert(constant).second) constant += fmt::format("_{}", index);
      constants += fmt::format("  {} = {},\n", constant, index);
      strings.push_back(c_string(all[index]));
    }
    return fmt::format(R"(enum {{
{2}}};

static inline const char *{0}_{1}_name(int {1}) {{
  static const char *const names[{4}] = {{
{3}
  }};
  return {1} >= 0 && {1} < {4} ? names[{1}] : "";
}}
)",
                       name_, kind, constants, wrapped(strings, " "), all.size());
  }

  std::string start_function() const {
    if (one_start_) {
      return fmt::format("static inline {0}_node {0}_start(void) {{ return {1}; }}\n", name_,
                         controller_.starts[0]);
    }
    std::string cases;
    for (std::size_t root = 0; root < controller_.starts.size(); ++root) {
      cases += fmt::format("    case {}: return {};\n",
                           model_.visible_part(model_.roots()[root].belief[0].index),
                           controller_.starts[root]);
    }
    return fmt::format(R"(/* Takes the number of the fully observed part of the first state. */
static inline {0}_node {0}_start(int visible) {{
  switch (visible) {{
{2}    default: return {1}_NONE;
  }}
}}
)",
                       name_, capitals_, cases);
  }

  /// A full table is quicker, and is smaller too unless most links are missing.
  std::string next_body() const {
    std::size_t links = 0;
    for (const std::vector<Link>& row : controller_.links) links += row.size();
    if (links == 0) {
      return fmt::format("  (void)node;\n  (void)observation;\n  return {}_NONE;\n", capitals_);
    }
    const std::string guard = fmt::format(
        "  if (node < 0 || node >= {0}_NODES) return {0}_NONE;\n"
        "  if (observation < 0 || observation >= {0}_OBSERVATIONS) return {0}_NONE;\n",
        capitals_);
    const bool full = std::size_t{controller_.size()} * model_.observations() <= 2 * links;
    return full ? full_table(guard) : listed_links(guard);
  }

  std::string full_table(const std::string& guard) const {
    const std::size_t width = model_.observations();
    std::vector<Index> table(controller_.size() * width, controller_.size());
    for (Index node = 0; node < controller_.size(); ++node) {
      for (const Link& link : controller_.links[node])
        table[node * width + link.observation] = link.node;
    }
    return fmt::format(R"({2}{3}  node = ({0}_node)links[node * {1}_OBSERVATIONS + observation];
  return node < {1}_NODES ? node : {1}_NONE;
)",
                       name_, capitals_, c_array("links", table), guard);
  }

  std::string listed_links(const std::string& guard) const {
    std::vector<Index> firsts{0};
    std::vector<Index> observations;
    std::vector<Index> nodes;
    for (const std::vector<Link>& row : controller_.links) {
      for (const Link& link : row) {
        observations.push_back(link.observation);
        nodes.push_back(link.node);
      }
      firsts.push_back(static_cast<Index>(nodes.size()));
    }
    return fmt::format(
        R"({2}{3}{4}{5}  for (uint_least32_t at = firsts[node]; at < firsts[node + 1]; ++at) {{
    if ((int)observations[at] == observation) return ({0}_node)nodes[at];
  }}
  return {1}_NONE;
)",
        name_, capitals_, c_array("firsts", firsts), c_array("observations", observations),
        c_array("nodes", nodes), guard);
  }

  const Model& model_;
  const Policy& policy_;
  FlatController controller_;
  std::string name_;
  std::string capitals_;
  bool one_start_;
};

}  // namespace

std::string c_header(const Model& model, const std::shared_ptr<const Policy>& policy,
                     std::string_view name) {
  if (!policy->has_vectors() || !is_controller(*policy)) {
    throw InputError(
        "only a deterministic controller can be written as C; solving with `max-nodes` makes one");
  }
  policy_player(model, policy, Play::kController);  // Checks that it fits.
  std::string word = identifier(name);
  if (word.empty() || word[0] == '_' || (word[0] >= '0' && word[0] <= '9'))
    word = identifier(fmt::format("policy_{}", word));
  if (word.ends_with('_')) word.pop_back();
  return HeaderWriter(model, *policy, std::move(word)).text();
}

}  // namespace pinch
