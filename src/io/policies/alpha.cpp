#include "io/policies/alpha.hpp"

#include <utility>

#include "io/policies/dense_printer.hpp"
#include "io/policies/dense_vectors.hpp"
#include "io/policies/scanner.hpp"

namespace pinch {

std::size_t alpha_bytes(const Stage& stage, const Blocks& blocks) {
  const std::size_t values = stage.nodes.size() * blocks.states(kWhole).size();
  return DensePrinter(stage, blocks).bytes(values, stored_values(stage)) + 4 * stage.nodes.size();
}

void write_alpha(AtomicFile& file, const Stage& stage, const Blocks& blocks,
                 std::optional<int> decimals) {
  const DensePrinter printer(stage, blocks, decimals);
  const auto states = static_cast<Index>(blocks.states(kWhole).size());
  write_records(file.drain(), stage.nodes.size(), alpha_bytes(stage, blocks),
                [&](std::string& out, std::size_t index) {
                  append_index(out, stage.nodes[index].action);
                  out += '\n';
                  printer.append(out, stage.nodes[index], 0, states);
                  out += "\n\n";
                });
}

Policy read_alpha(const Source& source, const Model& model) {
  Scanner scanner(source);
  DenseVectors vectors(model);
  std::vector<double> values(model.states());
  do {
    scanner.skip_to_word();
    const std::size_t start = scanner.offset();
    const Index action = scanner.index("the action of a vector");
    if (action >= model.actions()) source.fail(start, no_such_action(action, model.actions()));
    if (!scanner.skip_to_word()) source.fail(start, "the file ends before this action's vector");
    const std::size_t line = scanner.offset();
    std::size_t found = scanner.numbers(values);
    found += scanner.count_words();
    if (found != values.size()) source.fail(line, misfit(found, "value", values.size(), "state"));
    vectors.add(action, values);
  } while (scanner.skip_to_word());
  return std::move(vectors).finish();
}

}  // namespace pinch
