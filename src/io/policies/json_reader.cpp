#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "bounds/simplex_grid.hpp"
#include "io/models/values.hpp"
#include "io/policies/json.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/json_field.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

void require_same_names(const JsonField& field, const Names& names, std::string_view noun) {
  const std::vector<JsonField> listed = field.is_list() ? field.items() : std::vector<JsonField>();
  const std::size_t count = field.is_list() ? listed.size() : field.index(kNone, "a count");
  if (count != names.size()) field.fail(misfit(count, noun, names.size(), noun));
  for (Index index = 0; names.named() && index < listed.size(); ++index) {
    const std::string& name = listed[index].text();
    if (name == names[index] || json_string(name) == json_string(names[index])) continue;
    listed[index].fail(fmt::format("this does not fit the model, whose {} {} is {}", noun, index,
                                   quote(names[index])));
  }
}

std::vector<JsonField> some_items(const JsonField& list, std::string_view noun) {
  std::vector<JsonField> items = list.items();
  if (items.empty()) list.fail(fmt::format("expected at least one {}", noun));
  return items;
}

std::vector<double> read_numbers(const JsonField& list, std::size_t count) {
  std::vector<double> values = list.numbers();
  if (values.size() != count) {
    list.fail(fmt::format("expected {}, not {}", counted(count, "value"), values.size()));
  }
  return values;
}

std::vector<double> read_values(const JsonField& owner, std::size_t count) {
  return read_numbers(owner["values"], count);
}

Blocks read_blocks(const JsonField& field, const Model& model) {
  const std::vector<JsonField> lists = field.items();
  std::vector<Index> labels(model.states());
  for (Index block = 0; block < lists.size() && block < labels.size(); ++block) {
    for (const JsonField& state : lists[block].items()) {
      labels[state.index(model.states(), "a state")] = block + 1;
    }
  }
  Blocks blocks(labels);
  bool same = blocks.size() == lists.size() + 1;
  for (Index block = 0; same && block < lists.size(); ++block) {
    same = std::ranges::equal(lists[block].numbers(), blocks.states(block + 1));
  }
  if (!same) {
    field.fail("expected no blocks, or several that hold each state once, all in ascending order");
  }
  return blocks;
}

Node read_node(const JsonField& field, std::size_t successors, const Blocks& blocks,
               const Model& model) {
  Node node{.action = field["action"].index(model.actions(), "an action"),
            .block = field["block"].index(blocks.size(), "a block")};
  node.values = read_values(field, blocks.states(node.block).size());
  const std::vector<JsonNumber> links = field["links"].tuples(2, "[observation, node]");
  node.links.reserve(links.size() / 2);
  for (std::size_t at = 0; at < links.size(); at += 2) {
    const Index observation = links[at].index(model.observations(), "an observation");
    if (!node.links.empty() && observation <= node.links.back().observation) {
      links[at].fail("links must ascend by observation");
    }
    node.links.push_back({observation, links[at + 1].index(successors, "a node")});
  }
  return node;
}

Policy read_vectors(const JsonField& root, const Model& model, bool finite) {
  Policy policy{.blocks = read_blocks(root["blocks"], model), .finite = finite};
  const std::vector<JsonField> stages = some_items(root["stages"], "stage");
  if (stages.size() != (policy.finite ? root["horizon"].index(kNone, "a horizon") : 1)) {
    root["stages"].fail("expected a stage for each step of the horizon, or one if there is none");
  }
  for (const JsonField& field : stages) {
    const std::vector<JsonField> nodes = some_items(field["nodes"], "node");
    std::size_t successors = nodes.size();
    // The last step links to terminal values, which the file does not hold.
    if (policy.finite) {
      successors = policy.stages.empty() ? kNone : policy.stages.back().nodes.size();
    }
    Stage stage{.outside = field["outside"].number()};
    for (const JsonField& node : nodes) {
      stage.nodes.push_back(read_node(node, successors, policy.blocks, model));
    }
    policy.stages.push_back(std::move(stage));
  }
  return policy;
}

Index read_horizon(const JsonField& field) {
  const Index horizon = field.index(kNone, "a horizon");
  if (horizon == 0) field.fail("the horizon must be at least 1");
  return horizon;
}

Policy read_repeated(const JsonField& root, const Model& model) {
  Policy policy = read_vectors(root, model, false);
  RepeatedController form{read_horizon(root["horizon"])};
  if (const JsonField terminal = root["terminal_values"]; !terminal.numbers().empty()) {
    form.terminal_values = read_numbers(terminal, model.states());
  }
  policy.form = std::move(form);
  return policy;
}

template <typename Field>
double read_probability(const Field& field) {
  if (field.number() < 0 || field.number() > 1 + kSumTolerance) {
    field.fail("expected a probability, from 0 to 1");
  }
  return field.number();
}

void require_distribution(SparseVector& chances, const JsonField& field, const std::string& what) {
  if (Renormalizer().fix(chances, 0)) return;
  field.fail(fmt::format("the probabilities of {} sum to {:.7g}, not 1", what, sum(chances)));
}

std::vector<StochasticLink> read_links(const JsonField& field, std::size_t nodes,
                                       const Model& model) {
  std::map<Index, std::map<Index, double>> chances;
  const std::vector<JsonNumber> parts = field.tuples(3, "[observation, node, probability]");
  for (std::size_t at = 0; at < parts.size(); at += 3) {
    const Index observation = parts[at].index(model.observations(), "an observation");
    chances[observation][parts[at + 1].index(nodes, "a node")] += read_probability(parts[at + 2]);
  }
  std::vector<StochasticLink> links;
  for (const auto& [observation, by_node] : chances) {
    SparseVector successors;
    for (const auto& [node, chance] : by_node) {
      if (chance > 0) successors.push_back({node, chance});
    }
    require_distribution(successors, field,
                         "the successors after " + quote(model.data().observations[observation]));
    links.push_back({observation, std::move(successors)});
  }
  return links;
}

std::vector<Move> read_moves(const JsonField& field, std::size_t nodes, const Model& model) {
  std::vector<Move> moves;
  SparseVector chances;
  for (const JsonField& item : field.items()) {
    const Index action = item["action"].index(model.actions(), "an action");
    if (std::ranges::count(moves, action, &Move::action) > 0) item.fail("the action is repeated");
    chances.push_back({action, read_probability(item["probability"])});
    moves.push_back({.action = action, .links = read_links(item["links"], nodes, model)});
  }
  require_distribution(chances, field, "the moves");
  for (std::size_t move = 0; move < moves.size(); ++move) {
    moves[move].probability = chances[move].value;
  }
  return moves;
}

Policy read_stochastic(const JsonField& root, const Model& model) {
  const std::vector<JsonField> nodes = some_items(root["nodes"], "node");
  StochasticController controller;
  if (root.has("horizon") && !root["horizon"].is_null())
    controller.horizon = read_horizon(root["horizon"]);
  for (const JsonField& node : nodes) {
    controller.nodes.push_back({.moves = read_moves(node["moves"], nodes.size(), model)});
    controller.nodes.back().values = read_values(node, model.states());
  }
  return policy_of_form(model.states(), std::move(controller));
}

PredictiveModel read_predictive(const JsonField& root, std::size_t rank, const Model& model) {
  PredictiveModel read;
  read.normalizer = read_numbers(root["normalizer"], rank);
  read.mean = read_numbers(root["mean"], rank);
  read.reach = root["reach"].number();
  for (const JsonField& start :
       root["starts"].items(model.data().visible_values, "a state for each fully observed value")) {
    read.starts.push_back(read_numbers(start, rank));
  }
  for (const JsonField& landmark : some_items(root["landmarks"], "landmark")) {
    read.landmarks.push_back(read_numbers(landmark, rank));
  }
  for (const JsonField& field : root["operators"].items()) {
    const Index action = field["action"].index(model.actions(), "an action");
    const Index observation = field["observation"].index(model.observations(), "an observation");
    if (!read.operators.empty() &&
        std::pair(action, observation) <=
            std::pair(read.operators.back().action, read.operators.back().observation)) {
      field.fail("operators must ascend by action, then by observation");
    }
    read.operators.push_back({action, observation, read_values(field, rank * rank)});
  }
  return read;
}

Policy read_table(const JsonField& root, const Model& model) {
  const auto* word = std::ranges::find(kRecallWords, root["recall"].text());
  if (word == kRecallWords.end()) {
    root["recall"].fail(fmt::format("expected one of {}", joined(kRecallWords)));
  }
  const auto kind = static_cast<Recall::Kind>(word - kRecallWords.begin());
  ActionTable table{.recall = {kind, root["size"].index(largest_size(kind) + 1, "a size")}};
  if (table.recall.size == 0) root["size"].fail("the size must be at least 1");
  if (kind == Recall::kPredictive) {
    table.predictive = read_predictive(root, table.recall.size, model);
  }
  for (const JsonField& field : root["rows"].items()) {
    ActionTable::Row row{.values = read_values(field, table.recall.choices(model.actions()))};
    for (const double part : field["key"].numbers()) row.key.push_back(to_index(part));
    if (std::ranges::count(row.key, kNone) > 0) field["key"].fail("expected whole numbers from 0");
    table.rows.push_back(std::move(row));
  }
  return policy_of_form(model.states(), std::move(table));
}

/// A distribution, from the field's tuples of `width` numbers, which begin with an index and its
/// chance.
SparseVector read_distribution(const JsonField& field, const std::vector<JsonNumber>& parts,
                               std::size_t width, Index limit, std::string_view what) {
  SparseVector chances;
  for (std::size_t at = 0; at < parts.size(); at += width) {
    const Entry entry{parts[at].index(limit, what), read_probability(parts[at + 1])};
    if (entry.value == 0 || (!chances.empty() && entry.index <= chances.back().index)) {
      parts[at].fail("entries must ascend, and each have a probability above 0");
    }
    chances.push_back(entry);
  }
  SparseVector checked = chances;  // Renormalising would change last digits.
  require_distribution(checked, field, "this list");
  return chances;
}

Policy read_sawtooth(const JsonField& root, const Model& model) {
  SawtoothValues stored{.corners = root["corners"].numbers()};
  if (stored.corners.size() != model.states()) root["corners"].fail("expected a value per state");
  for (const JsonField& point : root["points"].items()) {
    stored.points.add_row(read_distribution(point, point.tuples(2, "[state, probability]"), 2,
                                            model.states(), "a state"));
  }
  stored.values = read_values(root, stored.points.rows());
  Policy policy = policy_of_form(model.states(), std::move(stored));
  policy.blocks = read_blocks(root["blocks"], model);
  return policy;
}

Policy read_grid(const JsonField& root, const Model& model) {
  constexpr auto kMost = static_cast<Index>(SimplexGrid::kMostPoints);
  const Index granularity = root["granularity"].index(kMost + 1, "a granularity");
  const double size = SimplexGrid::size_of(model.states(), granularity);
  if (granularity == 0 || size > kMost) {
    root["granularity"].fail(fmt::format("expected at least 1, and at most {} points", kMost));
  }
  return policy_of_form(model.states(),
                        GridValues{granularity, read_values(root, static_cast<Index>(size))});
}

Policy read_one_step(const JsonField& root, const Model& model) {
  OneStepValues stored{.values = root["values"].numbers()};
  const std::size_t beliefs = stored.values.size() / model.actions();
  for (const JsonField& row : root["outcomes"].items(std::size_t{model.actions()} * model.states(),
                                                     "a list for each action and state")) {
    const std::vector<JsonNumber> parts = row.tuples(3, "[observation, probability, belief]");
    stored.outcomes.add_row(
        read_distribution(row, parts, 3, model.observations(), "an observation"));
    for (std::size_t at = 2; at < parts.size(); at += 3) {
      stored.beliefs.push_back(parts[at].index(beliefs, "a belief"));
    }
  }
  return policy_of_form(model.states(), std::move(stored));
}

}  // namespace

PolicyFile read_json(const Source& source, const Model& model) {
  const JsonDocument document(source);
  const JsonField root = document.root();
  if (!root.has("format") || root["format"].text() != kJsonFormat) {
    root.fail(fmt::format(R"(this JSON is not a policy, which has "format":"{}")", kJsonFormat));
  }
  if (root["version"].number() > kJsonVersion) {
    root["version"].fail(fmt::format(
        "a later release of Pinch wrote this file; this one reads up to version {}", kJsonVersion));
  }
  require_same_names(root["states"], model.data().states, "state");
  require_same_names(root["actions"], model.data().actions, "action");
  require_same_names(root["observations"], model.data().observations, "observation");

  PolicyFile file;
  file.criterion.discount = root["discount"].number();
  if (const std::string& kind = root["kind"].text(); kind == "vectors") {
    file.policy = read_vectors(root, model, !root["horizon"].is_null());
  } else if (kind == "repeated") {
    file.policy = read_repeated(root, model);
  } else if (kind == "stochastic") {
    file.policy = read_stochastic(root, model);
  } else if (kind == "table") {
    file.policy = read_table(root, model);
  } else if (const auto* word = std::ranges::find(kLookaheadWords, kind);
             word != kLookaheadWords.end()) {
    constexpr std::array kReaders{read_sawtooth, read_grid, read_one_step};
    file.policy = kReaders.at(word - kLookaheadWords.begin())(root, model);
  } else {
    root["kind"].fail("this release of Pinch does not know that kind of policy");
  }
  return file;
}

}  // namespace pinch
