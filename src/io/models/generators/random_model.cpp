#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/models/generators/generators.hpp"
#include "io/text/limits.hpp"
#include "pinch/random.hpp"

namespace pinch {
namespace {

/// Draws rows with a set number of entries, in time that follows that number.
class RowSampler {
 public:
  RowSampler(Index columns, double density) : columns_(columns), row_(width(columns, density)) {
    std::iota(columns_.begin(), columns_.end(), 0);
  }

  static Index width(Index columns, double density) {
    return static_cast<Index>(std::clamp(std::round(density * columns), 1.0, 0.0 + columns));
  }

  SparseView draw(Random& random) {
    for (std::size_t at = 0; at < row_.size(); ++at) {
      std::swap(columns_[at], columns_[at + random.below(columns_.size() - at)]);
      row_[at] = {columns_[at], 1 - random.uniform()};
    }
    std::ranges::sort(row_, {}, &Entry::index);
    normalize(row_);
    return row_;
  }

 private:
  std::vector<Index> columns_;
  SparseVector row_;
};

}  // namespace

ModelData generate_random_model(const RandomModelOptions& options) {
  const std::size_t rows = std::size_t{options.states} * options.actions;
  const double successors = RowSampler::width(options.states, options.density);
  const double signals = RowSampler::width(options.observations, options.density);
  const double entries = static_cast<double>(rows) * (successors + signals);
  require_within_limits(static_cast<double>(std::max<std::size_t>(rows, options.observations)),
                        entries);
  require_memory(static_cast<double>(rows), entries);
  ModelData data{.states = Names(options.states),
                 .actions = Names(options.actions),
                 .observations = Names(options.observations),
                 .discount = 0.95,
                 .start = to_sparse(std::vector<double>(options.states, 1.0 / options.states))};
  data.transitions.reserve(rows, rows * static_cast<std::size_t>(successors));
  data.emissions.reserve(rows, rows * static_cast<std::size_t>(signals));
  Random random(options.seed);
  RowSampler transitions(options.states, options.density);
  RowSampler emissions(options.observations, options.density);
  for (std::size_t row = 0; row < rows; ++row) {
    data.transitions.add_row(transitions.draw(random));
    data.emissions.add_row(emissions.draw(random));
    data.rewards.push_back(2 * random.uniform() - 1);
  }
  return data;
}

}  // namespace pinch
