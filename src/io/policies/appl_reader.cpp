#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "io/policies/appl.hpp"
#include "io/policies/dense_vectors.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

class ApplReader {
 public:
  ApplReader(const Source& source, const Model& model) : source_(source), model_(model) {
    // With no conversions, each text stands in the source just as it does in the document.
    const pugi::xml_parse_result parsed = document_.load_buffer(
        source.text().data(), source.text().size(), pugi::parse_minimal, pugi::encoding_utf8);
    if (!parsed) source.fail(parsed.offset, fmt::format("broken XML: {}", parsed.description()));
  }

  PolicyFile read() {
    const pugi::xml_node list = document_.child("Policy").child("AlphaVector");
    if (!list) {
      fail(document_.document_element(), "expected APPL's <Policy> with an <AlphaVector> inside");
    }
    const Index length = attribute(list, "vectorLength");
    const Index parts = list.attribute("numObsValue") ? attribute(list, "numObsValue") : 1;
    if (parts == 1 && length != model_.states()) {
      fail(list, misfit(length, "value", model_.states(), "state"));
    }
    if (parts != 1 && (parts != model_.data().visible_values || length != model_.hidden_values())) {
      fail(list,
           fmt::format("this does not fit the model: it is for {} fully observed by {} hidden "
                       "values, but the model has {} by {}",
                       parts, length, model_.data().visible_values, model_.hidden_values()));
    }
    const auto count = static_cast<std::size_t>(std::distance(list.begin(), list.end()));
    if (count == 0) fail(list, "the policy has no vectors");
    if (list.attribute("numVectors") && attribute(list, "numVectors") != count) {
      fail(list, fmt::format("numVectors is {}, but the file holds {}",
                             attribute(list, "numVectors"), counted(count, "vector")));
    }
    values_.resize(length);
    PolicyFile file;  // GCC 12 frees a skipped member twice if a later initializer throws.
    file.looked_ahead = lacks_action(list.first_child());
    file.criterion = read_criterion(list.parent());
    if (file.looked_ahead) {
      file.policy = read_state_values(list, parts);
    } else {
      file.policy = parts == 1 ? read_whole(list) : read_by_visible_value(list);
    }
    return file;
  }

 private:
  Criterion read_criterion(pugi::xml_node root) const {
    Criterion criterion;
    if (const pugi::xml_attribute stated = root.attribute("horizon")) {
      const Index steps = to_index(to_number(stated.value()));
      if (steps == kNone || steps == 0) fail(root, "expected a horizon of at least 1");
      criterion.horizon = steps;
    }
    if (const pugi::xml_attribute stated = root.attribute("discount")) {
      criterion.discount = to_number(stated.value());
      if (criterion.discount < 0.0 || criterion.discount > 1.0) {
        fail(root, "expected a discount from 0 to 1");
      }
    }
    return criterion;
  }

  /// `pomdpsol --mdp` writes what each state is worth if it is seen, with no action. Such values
  /// are played by looking a step ahead, so each action gets that step's vector.
  Policy read_state_values(pugi::xml_node list, Index parts) {
    std::vector<double> worth(model_.states());
    std::vector<bool> given(parts);
    for (const pugi::xml_node element : list) {
      read_values(element);
      const Index visible = parts == 1 ? 0 : visible_value(element);
      if (!lacks_action(element) || given[visible]) {
        fail(element, "with action -1, a policy has one vector for each obsValue, and no other");
      }
      given[visible] = true;
      std::ranges::copy(values_, worth.begin() + visible * values_.size());
    }
    if (std::ranges::count(given, false) > 0) fail(list, "an obsValue has no vector");
    std::vector<Node> nodes;
    for (Index action = 0; action < model_.actions(); ++action) {
      Node& node = nodes.emplace_back(Node{.action = action});
      for (Index state = 0; state < worth.size(); ++state) {
        node.values.push_back(model_.reward(action, state) +
                              model_.discount() * dot(model_.transitions(action, state), worth));
      }
    }
    return stationary_policy(model_.states(), std::move(nodes));
  }

  static bool lacks_action(pugi::xml_node element) {
    return to_number(element.attribute("action").value()) == -1.0;
  }

  Index visible_value(pugi::xml_node element) const {
    const Index visible = attribute(element, "obsValue");
    if (visible >= model_.data().visible_values) fail(element, "obsValue is not below numObsValue");
    return visible;
  }

  Policy read_whole(pugi::xml_node list) {
    DenseVectors vectors(model_);
    for (const pugi::xml_node element : list) vectors.add(read_vector(element), values_);
    return std::move(vectors).finish();
  }

  Policy read_by_visible_value(pugi::xml_node list) {
    std::vector<Index> labels(model_.states());
    for (Index state = 0; state < labels.size(); ++state) {
      labels[state] = model_.visible_part(state);
    }
    Policy policy{.blocks = Blocks(labels)};
    Stage stage{.outside = worst_value(model_, kInfinity)};
    for (const pugi::xml_node element : list) {
      const Index action = read_vector(element);
      stage.nodes.push_back({action, visible_value(element) + 1, values_});
      stage.outside = std::min(stage.outside, std::ranges::min(values_));
    }
    policy.stages.push_back(std::move(stage));
    return policy;
  }

  /// Fills `values_`, and returns the action.
  Index read_vector(pugi::xml_node element) {
    read_values(element);
    const Index action = attribute(element, "action");
    if (action >= model_.actions()) fail(element, no_such_action(action, model_.actions()));
    return action;
  }

  void read_values(pugi::xml_node element) {
    const std::string_view name = element.name();
    if (name == "Vector") {
      const std::size_t found = read_numbers(element, values_);
      if (found != values_.size()) {
        fail(element, fmt::format("the vector has {}, but vectorLength is {}",
                                  counted(found, "value"), values_.size()));
      }
    } else if (name == "SparseVector") {
      read_entries(element);
    } else {
      fail(element, "expected a <Vector>");
    }
  }

  void read_entries(pugi::xml_node element) {
    // Such vectors are held at full length, so a few bytes could otherwise claim any memory.
    constexpr std::size_t kMostValues = 100'000'000;
    expanded_ += values_.size();
    if (expanded_ > kMostValues) {
      fail(element, fmt::format("sparse vectors may expand to at most {} values", kMostValues));
    }
    std::fill(values_.begin(), values_.end(), 0);
    for (const pugi::xml_node entry : element.children("Entry")) {
      std::array<double, 2> pair{};
      const bool complete = read_numbers(entry, pair) == pair.size();
      if (!complete || to_index(pair[0]) >= values_.size()) {
        fail(entry, "expected a position below vectorLength, then a value");
      }
      values_[to_index(pair[0])] = pair[1];
    }
  }

  /// Returns how many numbers the element has, which may be more than fit.
  std::size_t read_numbers(pugi::xml_node element, std::span<double> values) const {
    std::size_t found = 0;
    for (const pugi::xml_node text : element) {
      if (text.type() != pugi::node_pcdata) fail(text, "expected numbers");
      const std::size_t length = std::string_view(text.value()).size();
      Scanner scanner(source_, source_.text().substr(text.offset_debug(), length));
      while (scanner.skip_to_word()) {
        found +=
            found < values.size() ? scanner.numbers(values.subspan(found)) : scanner.count_words();
      }
    }
    return found;
  }

  Index attribute(pugi::xml_node element, const char* name) const {
    const std::string_view text = element.attribute(name).value();
    const Index value = to_index(to_number(text));
    if (value == kNone) {
      fail(element, fmt::format("{} must be a whole number from 0, not {}", name, quote(text)));
    }
    return value;
  }

  [[noreturn]] void fail(pugi::xml_node node, std::string_view message) const {
    source_.fail(std::max<std::ptrdiff_t>(node.offset_debug(), 0), message);
  }

  const Source& source_;
  const Model& model_;
  pugi::xml_document document_;
  std::vector<double> values_;
  std::size_t expanded_ = 0;
};

}  // namespace

PolicyFile read_appl(const Source& source, const Model& model) {
  return ApplReader(source, model).read();
}

}  // namespace pinch
