#include <fmt/format.h>

#include "appl/belief_graph.hpp"
#include "appl/options.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/atomic_file.hpp"

namespace pinch::app::appl {
namespace {

void polgraph(const Options& options) {
  require_writable(options.graph_file);
  fmt::print("input file   : {}\n", options.model);
  const ModelFile file = load_model(options.model);
  if (file.model.changes()) {
    throw InputError(
        "polgraph does not take a model that changes with the step; use pinch explain");
  }
  const auto limit = [](std::int64_t most) { return most > 0 ? static_cast<Index>(most) : kNone; };
  const DrawingOptions trim{limit(options.graph_depth), limit(options.graph_branches),
                            options.graph_probability};
  const BeliefDrawing graph = draw_belief_graph(file.model, load_player(file.model, options), trim);
  write_file(options.graph_file, graph.dot);
  if (graph.cut_short) {
    warn(fmt::format(
        "the graph stops at {} beliefs; trim it with --graph-max-depth or --graph-min-prob",
        trim.most_nodes));
  }
}

}  // namespace
}  // namespace pinch::app::appl

int main(int argc, char** argv) {
  using namespace pinch::app::appl;
  return run({"polgraph",
              "Draws the beliefs that a policy reaches, as a Graphviz file.",
              {Topic::kPolicy, Topic::kGraph},
              polgraph,
              &Options::graph_file},
             argc, argv);
}
