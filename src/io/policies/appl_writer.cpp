#include <algorithm>
#include <sstream>
#include <vector>

#include <pugixml.hpp>

#include "io/policies/appl.hpp"
#include "io/policies/dense_printer.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

/// The part of a node's vector that belongs to one visible value.
struct Slice {
  Index visible;
  Index node;  ///< `kNone` stands in where no node covers the visible value.
};

std::vector<Slice> slices_of(const Policy& policy, const Model& model) {
  const Stage& stage = policy.first_stage();
  std::vector<Slice> slices;
  std::vector<bool> covered(model.data().visible_values);
  for (Index node = 0; node < stage.nodes.size(); ++node) {
    const std::span<const Index> states = policy.blocks.states(stage.nodes[node].block);
    for (auto state = states.begin(); state != states.end();) {
      const Index visible = model.visible_part(*state);
      slices.push_back({visible, node});
      covered[visible] = true;
      state = std::lower_bound(state, states.end(), (visible + 1) * model.hidden_values());
    }
  }
  for (Index visible = 0; visible < covered.size(); ++visible) {
    if (!covered[visible]) slices.push_back({visible, kNone});
  }
  std::ranges::stable_sort(slices, {}, &Slice::visible);
  return slices;
}

std::size_t slice_bytes(std::size_t slices, const Policy& policy, const Model& model) {
  constexpr std::size_t kTagBytes = 45;
  const Stage& stage = policy.first_stage();
  return slices * kTagBytes + DensePrinter(stage, policy.blocks)
                                  .bytes(slices * model.hidden_values(), stored_values(stage));
}

/// The document without its vectors, which are too many to hold as a tree.
std::string frame(std::size_t vectors, const Model& model, const std::string& model_name,
                  const Policy& policy, bool states_discount) {
  const auto append_text = [](pugi::xml_node parent, const char* text) {
    parent.append_child(pugi::node_pcdata).set_value(text);
  };
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  append_text(document, "\n");
  pugi::xml_node root = document.append_child("Policy");
  root.append_attribute("version") = "0.1";
  root.append_attribute("type") = "value";
  root.append_attribute("model") = printable(model_name).c_str();
  if (policy.finite) root.append_attribute("horizon") = policy.stages.size();
  if (states_discount) root.append_attribute("discount") = exact_or(model.discount(), "").c_str();
  root.append_attribute("xmlns:xsi") = "http://www.w3.org/2001/XMLSchema-instance";
  root.append_attribute("xsi:noNamespaceSchemaLocation") = "policyx.xsd";
  append_text(root, "\n");
  pugi::xml_node list = root.append_child("AlphaVector");
  list.append_attribute("vectorLength") = model.hidden_values();
  list.append_attribute("numObsValue") = model.data().visible_values;
  list.append_attribute("numVectors") = vectors;
  append_text(list, "\n");
  append_text(root, " ");
  append_text(document, "\n");
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace

std::size_t appl_bytes(const Policy& policy, const Model& model) {
  return slice_bytes(slices_of(policy, model).size(), policy, model);
}

// APPL's reader is no XML parser: it needs this very layout, down to the space before `</Vector>`.
void write_appl(AtomicFile& file, const Policy& policy, const Model& model,
                const std::string& model_name, bool states_discount) {
  const Stage& stage = policy.first_stage();
  const std::vector<Slice> slices = slices_of(policy, model);
  const Index hidden = model.hidden_values();
  const std::string around = frame(slices.size(), model, model_name, policy, states_discount);
  const std::size_t gap = around.rfind("</AlphaVector>");
  file.write(around.substr(0, gap));

  const DensePrinter printer(stage, policy.blocks);
  write_records(
      file.drain(), slices.size(), slice_bytes(slices.size(), policy, model),
      [&](std::string& out, std::size_t index) {
        const auto [visible, node] = slices[index];
        append_index(out += "<Vector action=\"", node == kNone ? 0 : stage.nodes[node].action);
        append_index(out += "\" obsValue=\"", visible);
        out += "\">";
        if (node == kNone) {
          printer.append_outside(out, hidden);
        } else {
          printer.append(out, stage.nodes[node], visible * hidden, (visible + 1) * hidden);
        }
        out += "</Vector>\n";
      });
  file.write(around.substr(gap));
}

}  // namespace pinch
