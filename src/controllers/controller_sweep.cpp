#include "controllers/controller_sweep.hpp"

#include <algorithm>
#include <utility>

namespace pinch {
namespace {

/// A batch ends early at a node whose future lies mostly within it, so that one sweep carries
/// values the whole length of a long plan.
std::vector<std::size_t> batch_ends(const Stage& controller, std::span<const Index> order) {
  constexpr std::size_t kFewestBatches = 24;
  const std::size_t largest = std::max<std::size_t>(1, order.size() / kFewestBatches);
  std::vector<std::size_t> ends;
  std::vector<Index> batch_of(controller.nodes.size(), kNone);
  std::size_t begin = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::vector<Link>& links = controller.nodes[order[place]].links;
    const std::size_t within = std::ranges::count_if(
        links, [&](const Link& link) { return batch_of[link.node] == ends.size(); });
    if (place - begin == largest || (within > 0 && 2 * within >= links.size())) {
      ends.push_back(begin = place);
    }
    batch_of[order[place]] = static_cast<Index>(ends.size());
  }
  ends.push_back(order.size());
  return ends;
}

/// Appends, for each state, a little under the discounted number of steps for which it and the node
/// stay the same. The cap keeps rounding from being stretched too.
void count_repeats(const Model& model, const Node& node, Index id, std::span<const Index> states,
                   std::vector<float>& repeats) {
  constexpr double kMostRepeats = 100;
  const bool loops = std::ranges::count(node.links, id, &Link::node) > 0;
  for (const Index state : states) {
    const double stay = loops ? value_at(model.transitions(node.action, state), state) : 0;
    double same_node = 0;
    for (const auto& [observation, chance] :
         stay > 0 ? model.emissions(node.action, state) : SparseView()) {
      if (node.next(observation) == id) same_node += chance;
    }
    const double leaving = std::max(1 - model.discount() * stay * same_node, 1 / kMostRepeats);
    repeats.push_back(static_cast<float>(std::max(1.0, (1 - 1e-6) / leaving)));
  }
}

}  // namespace

ControllerSweep::ControllerSweep(const Model& model, const Blocks& blocks, Stage& controller,
                                 std::span<const Index> order)
    : batch_ends_(batch_ends(controller, order)),
      backups_([&model, &blocks] { return Backup(model, blocks); }) {
  for (const Index id : order) {
    Node& node = *nodes_.emplace_back(&controller.nodes[id]);
    node.values.resize(blocks.states(node.block).size());
    count_repeats(model, node, id, blocks.states(node.block), repeats_);
    firsts_.push_back(firsts_.back() + node.values.size());
  }
  values_.reserve(firsts_.back());
  for (const Node* node : nodes_) {
    values_.insert(values_.end(), node->values.begin(), node->values.end());
  }
  constexpr std::size_t kTermsPerJob = 4000;
  const ModelData& data = model.data();
  const std::size_t terms_per_value =
      (data.transitions.nonzeros() + data.emissions.nonzeros()) / data.transitions.rows();
  grain_ = 1 + kTermsPerJob * nodes_.size() / (values_.size() * terms_per_value + 1);
}

void ControllerSweep::publish(std::size_t begin, std::size_t end) {
  for (std::size_t place = begin; place < end; ++place) {
    std::ranges::copy(values_of(place), nodes_[place]->values.begin());
  }
}

void ControllerSweep::repeat_self_loops(const Node& node, std::size_t first,
                                        std::span<double> out) const {
  for (std::size_t place = 0; place < out.size(); ++place) {
    out[place] += (repeats_[first + place] - 1.0) * (out[place] - node.values[place]);
  }
}

void ControllerSweep::sweep(const Update& update) {
  publish();
  std::size_t begin = 0;
  for (const std::size_t end : batch_ends_) {
    parallel_for(end - begin, grain_, [&](std::size_t offset) {
      const std::size_t place = begin + offset;
      update(backups_.local(), *nodes_[place], firsts_[place], values_of(place));
    });
    publish(std::exchange(begin, end), end);
  }
}

}  // namespace pinch
