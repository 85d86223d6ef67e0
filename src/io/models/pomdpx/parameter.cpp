#include "io/models/pomdpx/parameter.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace pinch::pomdpx {
namespace {

struct Context {
  Document& document;
  const Variables& variables;
  FactorBuilder& builder;

  const Variable& variable(std::size_t axis) const {
    return variables[builder.axes()[axis].variable];
  }

  template <typename Where>
  bool refuse(Where where, std::string_view message) const {
    document.error(where, fmt::format("in the table of {}: {}", quote(builder.name()), message));
    return false;
  }

  template <typename Where>
  bool check_value(Where where, double value) const {
    const std::string fault = builder.is_reward() ? step_reward_fault(value, Objective::kReward)
                                                  : probability_fault(value);
    return fault.empty() || refuse(where, fault);
  }

  std::optional<double> number(std::string_view word) const {
    const std::optional<double> finite = to_number(word);
    return finite || !builder.is_reward() ? finite : to_infinity(word);
  }

  double tidied(double value) const { return builder.is_reward() ? value : as_probability(value); }
};

class TableReader : Context {
 public:
  explicit TableReader(const Context& context) : Context(context) {}

  void read(Element parameter) {
    const std::vector<std::string_view> parts{"Instance", "ProbTable", "ValueTable"};
    document.allow_children(parameter, {"Entry"});
    for (const Element entry : parameter.children("Entry")) {
      document.allow_children(entry, parts);
      const Element probabilities = document.optional_child(entry, "ProbTable");
      const Element values = document.optional_child(entry, "ValueTable");
      if (probabilities.empty() == values.empty()) {
        refuse(entry, "an <Entry> needs one <ProbTable> or <ValueTable>");
      } else if (read_instance(document.child(entry, "Instance"))) {
        read_numbers(values ? values : probabilities);
      }
    }
  }

 private:
  bool read_instance(Element instance) {
    words_.clear();
    document.for_each_word(instance, [&](std::string_view word) { words_.push_back(word); });
    if (words_.size() != builder.axes().size()) {
      std::string names;
      for (const Axis& axis : builder.axes()) (names += ' ') += variables[axis.variable].name;
      return refuse(instance, fmt::format("the instance has {}, but needs {}, for:{}",
                                          counted(words_.size(), "value"), builder.axes().size(),
                                          printable(names)));
    }
    pattern_.clear();
    for (const std::string_view word : words_) {
      const Variable& own = variable(pattern_.size());
      pattern_.push_back(word == "-" ? kEach : own.find(word));
      if (pattern_.back() == kNone && word != "*") return refuse(word, own.unknown(word));
    }
    return true;
  }

  void read_numbers(Element table) {
    numbers_.clear();
    words_.clear();
    bool valid = true;
    document.for_each_word(table, [&](std::string_view word) {
      if (const std::optional<double> value = number(word)) {
        valid = valid && check_value(word, *value);
        numbers_.push_back(tidied(*value));
      } else if (words_.size() < 2) {
        words_.push_back(word);
      }
    });
    if (!valid) return;
    if (!words_.empty()) return read_keyword(words_[0]);
    double wanted = 1;
    for (std::size_t axis = 0; axis < pattern_.size(); ++axis) {
      if (pattern_[axis] == kEach) wanted *= builder.axes()[axis].size;
    }
    if (static_cast<double>(numbers_.size()) == wanted) {
      return builder.write(pattern_, numbers_, document.offset(table));
    }
    refuse(table, fmt::format("wrong length: it has {}, but needs {}, one for each combination of "
                              "the values marked '-'",
                              counted(numbers_.size(), "number"), wanted));
  }

  void read_keyword(std::string_view word) {
    const bool alone = words_.size() == 1 && numbers_.empty() && !builder.is_reward();
    if (alone && is_keyword(word, "uniform")) {
      std::ranges::replace(pattern_, kEach, kEvery);
      numbers_.push_back(1.0 / builder.columns());
      builder.write(pattern_, numbers_, document.offset(word));
    } else if (!alone || !is_keyword(word, "identity")) {
      refuse(word,
             why_not_a_number(word) + (alone ? did_you_mean(word, {"uniform", "identity"}) : ""));
    } else if (fits_identity()) {
      builder.write_identity(pattern_, document.offset(word));
    } else {
      refuse(word, "'identity' needs '-' for the variable and for one parent of the same size");
    }
  }

  bool fits_identity() const {
    const auto parent =
        static_cast<std::size_t>(std::ranges::find(pattern_, kEach) - pattern_.begin());
    return std::ranges::count(pattern_, kEach) == 2 && pattern_.back() == kEach &&
           parent < builder.parents() && builder.parents() + 1 == pattern_.size() &&
           builder.axes()[parent].size == builder.columns();
  }

  std::vector<std::string_view> words_;
  Pattern pattern_;
  std::vector<double> numbers_;
};

/// Writes each path through the diagram as an entry, with `*` for the variables it does not test.
class DiagramReader : Context {
 public:
  explicit DiagramReader(const Context& context)
      : Context(context), pattern_(builder.axes().size(), kEvery) {}

  void read(Element parameter) {
    document.allow_children(parameter, {"DAG", "SubDAGTemplate"});
    for (const Element each : parameter.children("SubDAGTemplate")) {
      if (!templates_.emplace(document.attribute(each, "id"), each).second) {
        fail(each, "two templates have this id");
      }
    }
    follow(document.child(parameter, "DAG"), 0);
  }

 private:
  static constexpr int kMaxDepth = 200;
  static constexpr double kVisitCost = 100;

  template <typename Where>
  [[noreturn]] void fail(Where where, std::string_view message) const {
    document.fail(where, fmt::format("in the diagram of {}: {}", quote(builder.name()), message));
  }

  void follow(Element holder, int depth) {
    document.spend(kVisitCost, document.offset(holder));
    if (depth > kMaxDepth) fail(holder, "a template uses itself, or the nesting is too deep");
    document.allow_children(holder, {"Node", "SubDAG", "Terminal"});
    const Element next = holder.first_child();
    if (next.type() != pugi::node_element || next.next_sibling()) {
      fail(holder, "expected one <Node>, <SubDAG> or <Terminal> in this element");
    }
    const std::string_view kind = next.name();
    if (kind == "Node") return branch(next, depth);
    if (kind == "SubDAG") return shorthand(next, depth);
    const std::optional<double> plain = number(trimmed(next.child_value()));
    const double value = plain ? *plain : document.number(next);
    if (check_value(next, value)) write(next, value);
  }

  void branch(Element node, int depth) {
    const std::size_t axis = axis_of(node, variables.find(document.attribute(node, "var")));
    document.allow_children(node, {"Edge"});
    document.spend(variable(axis).size, document.offset(node));
    std::vector<bool> seen(variable(axis).size);
    for (const Element edge : node.children("Edge")) {
      const Index value = value_of(edge, axis);
      if (seen[value]) fail(edge, "two edges of a node have this value");
      seen[value] = true;
      with_value(axis, value, [&] { follow(edge, depth + 1); });
    }
    // An outcome without an edge has no chance, which the row's sum confirms or not.
    const auto missing = static_cast<Index>(std::ranges::find(seen, false) - seen.begin());
    if (axis < builder.parents() && missing < seen.size()) {
      fail(node,
           fmt::format("the node has no edge for {}", quote(variable(axis).value_name(missing))));
    }
  }

  void shorthand(Element element, int depth) {
    const std::string_view type = document.attribute(element, "type");
    if (type == "template") {
      const std::string_view id = document.attribute(element, "idref");
      const auto found = templates_.find(id);
      if (found == templates_.end()) fail(id, fmt::format("no template has the id {}", quote(id)));
      return follow(found->second, depth + 1);
    }
    const Index number = variables.find(document.attribute(element, "var"));
    const std::size_t axis = axis_of(element, number);
    if (axis < builder.parents()) {
      fail(element, "a <SubDAG> must be about the table's own variable");
    }
    if (type == "uniform") return write(element, 1.0 / variable(axis).size);
    if (type == "deterministic") {
      return with_value(axis, value_of(element, axis), [&] { write(element, 1); });
    }
    if (type != "persistent") {
      fail(type,
           fmt::format("the type must be deterministic, persistent, uniform or template, not {}",
                       quote(type)));
    }
    if (variable(axis).role != Role::kCurrent) fail(element, "only a new state can be persistent");
    const std::size_t before = axis_of(element, Variables::previous(number));
    const bool tested = pattern_[before] != kEvery;
    const Index end = tested ? pattern_[before] + 1 : variable(axis).size;
    for (Index value = tested ? pattern_[before] : 0; value < end; ++value) {
      with_value(before, value, [&] { with_value(axis, value, [&] { write(element, 1); }); });
    }
  }

  /// Does nothing if the path has already given the axis another value.
  template <typename Then>
  void with_value(std::size_t axis, Index value, const Then& then) {
    const Index before = pattern_[axis];
    if (before != kEvery && before != value) return;
    pattern_[axis] = value;
    then();
    pattern_[axis] = before;
  }

  std::size_t axis_of(Element element, Index number) const {
    const auto& axes = builder.axes();
    const auto axis = std::ranges::find(axes, number, &Axis::variable);
    if (axis == axes.end()) {
      fail(element, fmt::format("{} is not among the parents", quote(variables[number].name)));
    }
    return static_cast<std::size_t>(axis - axes.begin());
  }

  Index value_of(Element element, std::size_t axis) const {
    const std::string_view word = document.attribute(element, "val");
    const Index value = variable(axis).find(word);
    if (value == kNone) fail(word, variable(axis).unknown(word));
    return value;
  }

  void write(Element leaf, double value) {
    value = tidied(value);
    builder.write(pattern_, {&value, 1}, document.offset(leaf));
  }

  Pattern pattern_;
  std::map<std::string_view, Element> templates_;
};

}  // namespace

void read_parameter(Document& document, const Variables& variables, Element parameter,
                    FactorBuilder& builder) {
  const Context context{document, variables, builder};
  const std::string_view type = trimmed(parameter.attribute("type").as_string("TBL"));
  if (is_keyword(type, "tbl")) return TableReader(context).read(parameter);
  if (is_keyword(type, "dd")) return DiagramReader(context).read(parameter);
  document.fail(parameter, fmt::format("the type must be TBL or DD, not {}", quote(type)));
}

}  // namespace pinch::pomdpx
