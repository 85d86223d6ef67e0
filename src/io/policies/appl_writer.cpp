#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "io/policies/appl.hpp"
#include "io/policies/dense_printer.hpp"
#include "io/text/escape.hpp"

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

}  // namespace

std::size_t appl_bytes(const Policy& policy, const Model& model) {
  return slice_bytes(slices_of(policy, model).size(), policy, model);
}

// APPL's reader is no XML parser: it needs this very layout, down to the space before `</Vector>`.
void write_appl(AtomicFile& file, const Policy& policy, const Model& model,
                const std::string& model_name) {
  const Stage& stage = policy.first_stage();
  const std::vector<Slice> slices = slices_of(policy, model);
  const Index hidden = model.hidden_values();
  file.write(
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<Policy version=\"0.1\" type=\"value\" model=\"{}\" "
                  "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
                  "xsi:noNamespaceSchemaLocation=\"policyx.xsd\">\n"
                  "<AlphaVector vectorLength=\"{}\" numObsValue=\"{}\" numVectors=\"{}\">\n",
                  markup_text(model_name), hidden, model.data().visible_values, slices.size()));

  const DensePrinter printer(stage, policy.blocks);
  write_records(file.drain(), slices.size(), slice_bytes(slices.size(), policy, model),
                [&](std::string& out, std::size_t index) {
                  const auto [visible, node] = slices[index];
                  out += fmt::format(R"(<Vector action="{}" obsValue="{}">)",
                                     node == kNone ? 0 : stage.nodes[node].action, visible);
                  if (node == kNone) {
                    printer.append_outside(out, hidden);
                  } else {
                    printer.append(out, stage.nodes[node], visible * hidden,
                                   (visible + 1) * hidden);
                  }
                  out += "</Vector>\n";
                });
  file.write("</AlphaVector> </Policy>\n");
}

}  // namespace pinch
