// The library writes all that holds text. Nodes and values are printed straight to the file, as a
// tree of them would take several times the time and memory.
#include <utility>

#include <nlohmann/json.hpp>

#include "io/policies/dense_printer.hpp"
#include "io/policies/json.hpp"

namespace pinch {
namespace {

using Json = nlohmann::ordered_json;

template <typename Range, typename Append>
void append_list(std::string& out, const Range& items, const Append& append) {
  out += '[';
  bool first = true;
  for (const auto& item : items) {
    if (!std::exchange(first, false)) out += ',';
    append(out, item);
  }
  out += ']';
}

/// A line of members, for an object that more will follow in.
std::string members(const Json& object) {
  const std::string text = object.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.substr(1, text.size() - 2) + ",\n";
}

/// A list of the names, or their count if there are none.
Json names_json(const Names& names) {
  if (!names.named()) return names.size();
  Json list = Json::array();
  for (Index index = 0; index < names.size(); ++index) list.push_back(names[index]);
  return list;
}

std::string header(std::string_view kind, const Policy& policy, const Model& model,
                   const std::string& model_name) {
  const ModelData& data = model.data();
  Json horizon = policy.finite ? Json(policy.stages.size()) : Json();
  if (const auto* form = std::get_if<RepeatedController>(&policy.form)) horizon = form->horizon;
  if (const auto* form = std::get_if<StochasticController>(&policy.form); form && form->horizon) {
    horizon = *form->horizon;
  }
  return '{' + members({{"format", kJsonFormat}, {"version", kJsonVersion}, {"kind", kind}}) +
         members({{"model", model_name},
                  {"objective", data.objective == Objective::kCost ? "cost" : "reward"},
                  {"discount", data.discount},
                  {"horizon", horizon}}) +
         members({{"states", names_json(data.states)}}) +
         members({{"actions", names_json(data.actions)}}) +
         members({{"observations", names_json(data.observations)}});
}

std::size_t stage_bytes(const Stage& stage) {
  std::size_t bytes = stored_values(stage) * kBytesPerValue;
  for (const Node& node : stage.nodes) bytes += 50 + 10 * node.links.size();
  return bytes;
}

/// Writes `"name":[...]` with an item to a line.
template <typename Item, typename Append>
void write_lines(AtomicFile& file, std::string_view name, const std::vector<Item>& items,
                 std::size_t bytes, const Append& append) {
  file.write(Json(name).dump() + ":[");
  write_records(file.drain(), items.size(), bytes, [&](std::string& out, std::size_t index) {
    append(out += index == 0 ? "\n" : ",\n", items[index]);
  });
  file.write("]");
}

void append_values(std::string& out, const std::vector<double>& values) {
  append_list(out += R"(,"values":)", values, append_shortest);
  out += '}';
}

void append_node(std::string& out, const Node& node) {
  append_index(out += R"({"action":)", node.action);
  append_index(out += R"(,"block":)", node.block);
  append_list(out += R"(,"links":)", node.links, [](std::string& text, const Link& link) {
    append_index(text += '[', link.observation);
    append_index(text += ',', link.node);
    text += ']';
  });
  append_values(out, node.values);
}

void append_move(std::string& out, const Move& move) {
  append_index(out += R"({"action":)", move.action);
  append_shortest(out += R"(,"probability":)", move.probability);
  out += R"(,"links":[)";
  const char* opening = "[";
  for (const auto& [observation, nodes] : move.links) {
    for (const auto& [node, chance] : nodes) {
      append_index(out += std::exchange(opening, ",["), observation);
      append_index(out += ',', node);
      append_shortest(out += ',', chance);
      out += ']';
    }
  }
  out += "]}";
}

// Each form has a `kind`, a `body_bytes` and a `write_body`.

std::string_view kind(const AlphaVectors&) { return "vectors"; }

std::size_t body_bytes(const AlphaVectors&, const Policy& policy) {
  std::size_t bytes = 0;
  for (const Stage& stage : policy.stages) bytes += stage_bytes(stage);
  return bytes;
}

void write_blocks(AtomicFile& file, const Blocks& blocks) {
  std::string text = R"("blocks":[)";
  for (Index block = 1; block < blocks.size(); ++block) {
    append_list(text += block == 1 ? "\n" : ",\n", blocks.states(block), append_index);
  }
  file.write(text + "],\n");
}

void write_body(AtomicFile& file, const AlphaVectors&, const Policy& policy) {
  write_blocks(file, policy.blocks);
  file.write(R"("stages":[)");
  std::string text;
  for (const Stage& stage : policy.stages) {
    text.assign(&stage == policy.stages.data() ? 0 : 1, ',').append("\n");
    append_shortest(text += R"({"outside":)", stage.outside);
    file.write(text + ',');
    write_lines(file, "nodes", stage.nodes, stage_bytes(stage), append_node);
    file.write("}");
  }
  file.write("]");
}

std::string_view kind(const RepeatedController&) { return "repeated"; }

std::size_t body_bytes(const RepeatedController&, const Policy& policy) {
  return stage_bytes(policy.stages[0]);
}

void write_body(AtomicFile& file, const RepeatedController& form, const Policy& policy) {
  file.write(members({{"terminal_values", form.terminal_values}}));
  write_body(file, AlphaVectors(), policy);
}

std::string_view kind(const StochasticController&) { return "stochastic"; }

std::size_t body_bytes(const StochasticController& controller, const Policy&) {
  std::size_t bytes = 0;
  for (const StochasticNode& node : controller.nodes) {
    bytes += node.values.size() * kBytesPerValue;
    for (const Move& move : node.moves) bytes += 50 + 30 * move.links.size();
  }
  return bytes;
}

void write_body(AtomicFile& file, const StochasticController& controller, const Policy& policy) {
  write_lines(file, "nodes", controller.nodes, body_bytes(controller, policy),
              [](std::string& out, const StochasticNode& node) {
                append_list(out += R"({"moves":)", node.moves, append_move);
                append_values(out, node.values);
              });
}

std::string_view kind(const ActionTable&) { return "table"; }

std::size_t predictive_bytes(const PredictiveModel& model) {
  const std::size_t rank = model.mean.size();
  return (model.starts.size() + model.landmarks.size() + model.operators.size() * rank) * rank *
         kBytesPerValue;
}

void write_predictive(AtomicFile& file, const PredictiveModel& model) {
  file.write(members({{"normalizer", model.normalizer}}) +
             members({{"mean", model.mean}, {"reach", model.reach}}) +
             members({{"starts", model.starts}}) + members({{"landmarks", model.landmarks}}));
  write_lines(file, "operators", model.operators, predictive_bytes(model),
              [](std::string& out, const PredictiveModel::Operator& each) {
                append_index(out += R"({"action":)", each.action);
                append_index(out += R"(,"observation":)", each.observation);
                append_values(out, each.matrix);
              });
  file.write(",\n");
}

std::size_t body_bytes(const ActionTable& table, const Policy&) {
  std::size_t bytes = predictive_bytes(table.predictive);
  for (const auto& [key, values] : table.rows) {
    bytes += 25 + 3 * key.size() + values.size() * kBytesPerValue;
  }
  return bytes;
}

void write_body(AtomicFile& file, const ActionTable& table, const Policy& policy) {
  file.write(
      members({{"recall", kRecallWords.at(table.recall.kind)}, {"size", table.recall.size}}));
  if (table.recall.kind == Recall::kPredictive) write_predictive(file, table.predictive);
  write_lines(file, "rows", table.rows, body_bytes(table, policy),
              [](std::string& out, const ActionTable::Row& row) {
                append_list(out += R"({"key":)", row.key, append_index);
                append_values(out, row.values);
              });
}

void write_values(AtomicFile& file, const std::vector<double>& values) {
  write_lines(file, "values", values, values.size() * kBytesPerValue, append_shortest);
}

/// Writes each row as a list of `[index, value]`, to which `extend` may add.
template <typename Extend>
void write_rows(AtomicFile& file, std::string_view name, const SparseMatrix& matrix,
                const Extend& extend) {
  std::vector<SparseView> rows(matrix.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = matrix.row(row);
  write_lines(file, name, rows, 2 * matrix.nonzeros() * kBytesPerValue,
              [&](std::string& out, SparseView row) {
                append_list(out, row, [&](std::string& text, const Entry& entry) {
                  append_index(text += '[', entry.index);
                  append_shortest(text += ',', entry.value);
                  extend(text, &entry - rows[0].data());
                  text += ']';
                });
              });
  file.write(",\n");
}

std::string_view kind(const LookaheadValues& values) { return kLookaheadWords.at(values.index()); }

std::size_t body_bytes(const LookaheadValues& values, const Policy&) {
  std::size_t numbers = std::visit([](const auto& each) { return each.values.size(); }, values);
  if (const auto* teeth = std::get_if<SawtoothValues>(&values)) {
    numbers += teeth->corners.size() + 2 * teeth->points.nonzeros();
  } else if (const auto* table = std::get_if<OneStepValues>(&values)) {
    numbers += 2 * table->beliefs.size();
  }
  return numbers * kBytesPerValue;
}

void write_body(AtomicFile& file, const LookaheadValues& values, const Policy& policy) {
  if (const auto* teeth = std::get_if<SawtoothValues>(&values)) {
    write_blocks(file, policy.blocks);
    std::string corners = R"("corners":)";
    append_list(corners, teeth->corners, append_shortest);
    file.write(corners + ",\n");
    write_rows(file, "points", teeth->points, [](std::string&, std::size_t) {});
  } else if (const auto* table = std::get_if<OneStepValues>(&values)) {
    write_rows(file, "outcomes", table->outcomes, [&](std::string& text, std::size_t entry) {
      append_index(text += ',', table->beliefs[entry]);
    });
  } else {
    file.write(members({{"granularity", std::get<GridValues>(values).granularity}}));
  }
  std::visit([&](const auto& each) { write_values(file, each.values); }, values);
}

}  // namespace

std::size_t json_bytes(const Policy& policy) {
  return std::visit([&](const auto& form) { return body_bytes(form, policy); }, policy.form);
}

void write_json(AtomicFile& file, const Policy& policy, const Model& model,
                const std::string& model_name) {
  std::visit(
      [&](const auto& form) {
        file.write(header(kind(form), policy, model, model_name));
        write_body(file, form, policy);
      },
      policy.form);
  file.write("}\n");
}

}  // namespace pinch
