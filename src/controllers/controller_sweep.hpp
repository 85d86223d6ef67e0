// Gauss-Seidel sweeps over the values of a controller's nodes, successors first.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "policy/backup.hpp"

namespace pinch {

class ControllerSweep {
 public:
  /// Fills `out` for one node. `first` is where its values start in `values()`, and `out` is that
  /// same place, so on entry it holds the old ones.
  using Update = std::function<void(Backup& backup, const Node& node, std::size_t first,
                                    std::span<double> out)>;

  /// Takes these nodes in order, and leaves the others as they are.
  ControllerSweep(const Model& model, const Blocks& blocks, Stage& controller,
                  std::span<const Index> order);

  /// The nodes' values, end to end. They may be changed between sweeps.
  std::span<double> values() { return values_; }

  void sweep(const Update& update);

  /// For an update that has backed a node up: stretches each change as if the backup were repeated
  /// for as long as the node and the state both stay the same.
  void repeat_self_loops(const Node& node, std::size_t first, std::span<double> out) const;

  /// Copies `values()` into the nodes.
  void publish() { publish(0, nodes_.size()); }

 private:
  std::span<double> values_of(std::size_t place) {
    return values().subspan(firsts_[place], firsts_[place + 1] - firsts_[place]);
  }
  void publish(std::size_t begin, std::size_t end);

  std::vector<Node*> nodes_;
  std::vector<double> values_;
  std::vector<std::size_t> firsts_{0};
  std::vector<float> repeats_;  ///< By value; 1 where there is no self-loop.
  /// Later batches see the new values of earlier ones; within a batch, threads share the work.
  std::vector<std::size_t> batch_ends_;
  std::size_t grain_;
  PerThread<Backup> backups_;
};

}  // namespace pinch
