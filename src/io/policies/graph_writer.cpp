#include "io/policies/graph.hpp"
#include "io/text/printing.hpp"

namespace pinch {
namespace {

std::size_t row_bytes(const Stage& stage, const Model& model) {
  const std::size_t width = std::to_string(stage.nodes.size()).size() + 1;
  return stage.nodes.size() * (std::size_t{model.observations()} + 2) * width;
}

/// Numbers the rows from `first_row`, and their successors from `first_successor` if they have any.
/// Some clients need an integer even for an observation that cannot occur: it gets the first.
void write_rows(AtomicFile& file, const Stage& stage, const Model& model, std::size_t first_row,
                std::optional<std::size_t> first_successor) {
  write_records(file.drain(), stage.nodes.size(), row_bytes(stage, model),
                [&](std::string& out, std::size_t index) {
                  const Node& node = stage.nodes[index];
                  append_index(out, first_row + index);
                  out += ' ';
                  append_index(out, node.action);
                  out += "  ";
                  auto link = node.links.begin();
                  for (Index observation = 0; observation < model.observations(); ++observation) {
                    const bool linked =
                        link != node.links.end() && link->observation == observation;
                    if (first_successor) {
                      append_index(out, *first_successor + (linked ? link++->node : 0));
                    } else {
                      out += '-';
                    }
                    out += ' ';
                  }
                  out += '\n';
                });
}

}  // namespace

std::size_t graph_bytes(const Policy& policy, const Model& model) {
  std::size_t bytes = 0;
  for (const Stage& stage : policy.stages) bytes += row_bytes(stage, model);
  return bytes;
}

void write_graph(AtomicFile& file, const Policy& policy, const Model& model) {
  if (!policy.finite) return write_graph(file, policy.first_stage(), model);
  std::size_t rows = 0;
  for (std::size_t to_go = policy.stages.size(); to_go > 0; --to_go) {
    const Stage& stage = policy.stages[to_go - 1];
    const std::size_t end = rows + stage.nodes.size();
    write_rows(file, stage, model, rows, to_go > 1 ? std::optional(end) : std::nullopt);
    rows = end;
  }
}

void write_graph(AtomicFile& file, const Stage& stage, const Model& model) {
  write_rows(file, stage, model, 0, 0);
}

}  // namespace pinch
