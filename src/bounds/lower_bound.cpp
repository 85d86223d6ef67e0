#include "bounds/lower_bound.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "policy/controller.hpp"

namespace pinch {

LowerBound::LowerBound(const Model& model, const Blocks& blocks, Policy seed,
                       const ActionValues& upper)
    : model_(&model),
      blocks_(&blocks),
      policy_(std::move(seed)),
      seeds_(static_cast<Index>(policy_.stages[0].nodes.size())),
      uses_(policy_.stages.size(), std::vector<NodeUse>(seeds_)),
      regions_(policy_.stages.size() * blocks.size()),
      root_lookups_(model.roots().size()) {
  policy_.blocks = blocks;
  for (const RowTable& table : upper) ceilings_.push_back(best_by_state(table));
  stored_.vectors = policy_.stages.size() * seeds_;
  stored_.values = stored_.vectors * model.states();
}

VectorSet::Query LowerBound::resume(SparseView belief, Index stage, Lookup& lookup) const {
  if (lookup.generation != generation_ || uses_[stage][lookup.best.node].freed) {
    lookup = {.generation = generation_};
  }
  const auto count = static_cast<Index>(policy_.stages[stage].nodes.size());
  return {belief, &lookup.best, std::exchange(lookup.seen, count), negligible_};
}

void LowerBound::improve(Index stage, Index block, std::span<const VectorSet::Query> queries,
                         Workspace& workspace) const {
  if (const Region* known = region(stage, block)) {
    known->vectors.improve(queries, workspace.scan);
    return;
  }
  for (const VectorSet::Query& query : queries) {
    for (Index seed = query.first_id; seed < seeds_; ++seed) {
      const double value = dot(query.belief, policy_.stages[stage].nodes[seed].values);
      if (value > query.best->value) *query.best = {seed, value};
    }
  }
}

double LowerBound::look_up(SparseView belief, Index stage, Lookup& lookup,
                           Workspace& workspace) const {
  const VectorSet::Query query = resume(belief, stage, lookup);
  improve(stage, blocks_->block_of(belief), {&query, 1}, workspace);
  return lookup.best.value;
}

double LowerBound::look_up(std::span<const Successor> successors, Index stage,
                           std::span<Lookup> lookups, Workspace& workspace) const {
  std::vector<VectorSet::Query>& queries = workspace.queries;
  Index queued_block = kNone;
  const auto flush = [&] {
    if (!queries.empty()) improve(stage, queued_block, queries, workspace);
    queries.clear();
  };
  for (std::size_t index = 0; index < successors.size(); ++index) {
    const Index block = blocks_->block_of(successors[index].belief);
    if (block != queued_block) flush();
    queued_block = block;
    queries.push_back(resume(successors[index].belief, stage, lookups[index]));
  }
  flush();

  double expected = 0;
  for (std::size_t index = 0; index < successors.size(); ++index) {
    expected += successors[index].probability * lookups[index].best.value;
  }
  return expected;
}

LowerBound::Workspace& LowerBound::workspace_at(Index stage, Workspace& workspace) const {
  const Model& now = tables(stage);
  if (&now == model_) return workspace;
  std::unique_ptr<Workspace>& own = workspace.changed[&now];
  if (!own) own = std::make_unique<Workspace>(now, *blocks_);
  return *own;
}

double LowerBound::action_value(SparseView belief, Index stage, Index action,
                                std::vector<Lookup>& lookups, Workspace& workspace) const {
  const double reward = immediate_value(belief, stage, action);
  if (next_stage(stage) == kNone) return reward;
  const std::span<const Successor> successors =
      workspace_at(stage, workspace).updater.successors(belief, action);
  lookups.resize(successors.size());
  return reward + model_->discount() * look_up(successors, next_stage(stage), lookups, workspace);
}

Node LowerBound::make_node(SparseView belief, Index stage, Index action,
                           std::span<const Lookup> lookups, Workspace& workspace) const {
  Node node{.action = action, .block = blocks_->block_of(belief)};
  if (next_stage(stage) == kNone) {
    for (const Index state : blocks_->states(node.block)) {
      node.values.push_back(policy_.stages[0].nodes[action].values[state]);
    }
    return node;
  }
  node.links.reserve(lookups.size());
  for (const Successor& next : workspace_at(stage, workspace).updater.successors(belief, action)) {
    node.links.push_back({next.observation, lookups[node.links.size()].best.node});
  }

  // An observation that cannot occur here matters only at other beliefs, where the choice of the
  // newest similar node is a better guess than a seed.
  const Region* known = region(stage, node.block);
  const Index similar = known == nullptr ? kNone : known->latest[action];
  workspace_at(stage, workspace)
      .backup.complete(node, policy_.stages[next_stage(stage)], [&](Index observation) {
        return similar == kNone ? lookups[0].best.node
                                : policy_.stages[stage].nodes[similar].next(observation);
      });
  return node;
}

void LowerBound::count_competitors(std::size_t before, std::size_t added, Index block) {
  competing_.vectors += added;
  competing_.values += added * blocks_->states(block).size();
  squared_counts_ += added * (2 * before + added);
}

void LowerBound::enter(Index id, Index stage) {
  const std::vector<Node>& nodes = policy_.stages[stage].nodes;
  const Node& node = nodes[id];
  std::unique_ptr<Region>& home = regions_[std::size_t{stage} * blocks_->size() + node.block];
  if (!home) {
    home = std::make_unique<Region>(Region{VectorSet(*blocks_, node.block, ceilings_[stage]),
                                           std::vector<Index>(model_->actions(), kNone)});
    for (Index seed = 0; seed < seeds_; ++seed) home->vectors.add(seed, nodes[seed]);
    count_competitors(0, seeds_, node.block);
  }
  home->vectors.add(id, node);
  count_competitors(home->vectors.ids().size() - 1, 1, node.block);
  home->latest[node.action] = id;
  ++stored_.vectors;
  stored_.values += node.values.size();
}

Index LowerBound::add(Node node, Index stage, SparseView witness) {
  const auto id = static_cast<Index>(uses_[stage].size());
  policy_.stages[stage].nodes.push_back(std::move(node));
  uses_[stage].push_back({witness, now_});
  enter(id, stage);
  return id;
}

void LowerBound::adopt(const Policy& policy) {
  std::vector<Index> offsets;
  offsets.reserve(uses_.size());
  for (const std::vector<NodeUse>& uses : uses_) offsets.push_back(uses.size());
  for (Index stage = 0; stage < policy.stages.size(); ++stage) {
    for (Node node : policy.stages[stage].nodes) {
      for (Link& link : node.links) link.node += offsets[next_stage(stage)];
      add(std::move(node), stage, {});
    }
  }
}

void LowerBound::adopt(const Stage& controller,
                       const std::function<SparseView(Index)>& witness_of) {
  const auto offset = static_cast<Index>(uses_[0].size() - seeds_);
  for (Index id = seeds_; id < controller.nodes.size(); ++id) {
    Node node = controller.nodes[id];
    for (Link& link : node.links) link.node += link.node < seeds_ ? 0 : offset;
    const SparseView given = witness_of(id);
    auto witness = std::make_shared<const Belief>(given.begin(), given.end());
    add(std::move(node), 0, *witness);
    uses_[0].back().own_witness = std::move(witness);
  }
}

double LowerBound::start_value(Workspace& workspace) {
  const auto stage = static_cast<Index>(policy_.stages.size() - 1);
  double value = 0;
  Lookup* lookup = root_lookups_.data();
  for (const auto& [probability, belief] : model_->roots()) {
    // Here alone, the full-length nodes compete within a block too.
    VectorSet::Query query = resume(belief, stage, *lookup);
    query.negligible = 0;
    const Index block = blocks_->block_of(belief);
    improve(stage, block, {&query, 1}, workspace);
    if (block != kWhole) improve(stage, kWhole, {&query, 1}, workspace);
    value += probability * lookup->best.value;
    touch(*lookup++, stage, now_);
  }
  return value;
}

std::vector<Index> LowerBound::starts() const {
  std::vector<Index> starts;
  starts.reserve(root_lookups_.size());
  for (const Lookup& lookup : root_lookups_) starts.push_back(lookup.best.node);
  return starts;
}

std::size_t LowerBound::added() const {
  std::size_t count = 0;
  for (const std::vector<NodeUse>& uses : uses_) count += uses.size();
  return count;
}

double LowerBound::scan_cost() const {
  constexpr double kVectorsPerUpdate = 200;  // Scanning so many costs as much as updating a belief.
  // A lookup is likelier to fall in a block with many vectors.
  return 1 + static_cast<double>(squared_counts_) / static_cast<double>(1 + competing_.vectors) /
                 kVectorsPerUpdate;
}

LowerBound::Size LowerBound::reachable() const {
  const std::vector<std::vector<bool>> reached = reachable_nodes(policy_, starts());
  Size size;
  for (std::size_t stage = 0; stage < reached.size(); ++stage) {
    for (Index id = 0; id < reached[stage].size(); ++id) {
      if (!reached[stage][id]) continue;
      ++size.vectors;
      size.values += policy_.stages[stage].nodes[id].values.size();
    }
  }
  return size;
}

Policy LowerBound::policy() const { return reachable_part(policy_, starts()); }

Policy LowerBound::seeds() const {
  std::vector<Index> ids(seeds_);
  std::iota(ids.begin(), ids.end(), 0);
  return reachable_part(policy_, ids);
}

Policy LowerBound::release() && {
  regions_.clear();
  keep_reachable(policy_, starts());
  return std::move(policy_);
}

void LowerBound::replace(Stage controller) {
  policy_.stages[0] = std::move(controller);
  uses_[0].assign(policy_.stages[0].nodes.size(), {{}, now_});
  for (auto& each : regions_) each.reset();
  competing_ = {};
  squared_counts_ = 0;
  stored_ = {seeds_, std::size_t{seeds_} * model_->states()};
  for (Index id = seeds_; id < uses_[0].size(); ++id) enter(id, 0);
  ++generation_;
}

}  // namespace pinch
