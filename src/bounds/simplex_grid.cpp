#include "bounds/simplex_grid.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>

#include <fmt/format.h>

#include "pinch/errors.hpp"

namespace pinch {

double SimplexGrid::size_of(Index states, Index granularity) {
  const Index fewer = std::min(states - 1, granularity);
  const double more = std::max(states - 1, granularity);
  double size = 1;
  for (Index step = 1; step <= fewer && size < kInfinity; ++step) {
    size = size * (more + step) / step;
  }
  return size;
}

Index SimplexGrid::finest(Index states, Index points) {
  Index granularity = 1;
  while (states > 1 && size_of(states, granularity + 1) <= points) ++granularity;
  return granularity;
}

SimplexGrid::SimplexGrid(Index states, Index granularity)
    : states_(states), granularity_(granularity) {
  if (const double size = size_of(states, granularity); size > kMostPoints) {
    const auto most = static_cast<Index>(kMostPoints);
    throw InputError(fmt::format(
        "a grid of granularity {} over {} states has {} points, and the limit is {}; {}",
        granularity, states, size < kInfinity ? fmt::format("{:.15g}", size) : "over 1e300", most,
        states > most ? "choose a method without a grid"
                      : fmt::format("`granularity` can be at most {}", finest(states, most))));
  }
  const std::size_t width = granularity + 1;
  counts_.assign(states * width, 1);
  for (std::size_t cell = width; cell < counts_.size(); ++cell) {
    if (cell % width != 0) counts_[cell] = counts_[cell - 1] + counts_[cell - width];
  }
}

SparseMatrix SimplexGrid::points(const std::function<bool()>& stop) const {
  SparseMatrix points;
  // The points that hold a given state are those of the next coarser grid, plus a unit there.
  points.reserve(size(), std::size_t{states_} * count(states_ - 1, granularity_ - 1));
  SparseVector units{{0, static_cast<double>(granularity_)}};  // Highest state first.
  SparseVector belief;
  for (Index number = 0; number < size(); ++number) {
    if (number % 256 == 0 && stop && stop()) break;
    belief.assign(units.rbegin(), units.rend());
    normalize(belief);
    points.add_row(belief);

    // One unit of the lowest state moves up, and its others return to the first state.
    const auto [state, held] = units.back();
    units.pop_back();
    if (units.empty() || units.back().index != state + 1) units.push_back({state + 1, 0});
    ++units.back().value;
    if (held > 1) units.push_back({0, held - 1});
  }
  return points;
}

double SimplexGrid::density() const {
  const double rounded_up = std::min(states_ / 2, granularity_);
  return 2 * rounded_up * (states_ - rounded_up) / states_ / granularity_;
}

/// Works on the running sums of the belief, in units. The first vertex rounds them all down, and
/// each further one rounds up the sum with the next largest fraction.
SparseView SimplexGrid::Locator::surround(SparseView belief) {
  const Index granularity = grid_->granularity_;
  floors_.clear();
  fractions_.clear();
  Index number = 0;
  double total = 0;
  for (Index place = 0; place < belief.size(); ++place) {
    const auto [state, mass] = belief[place];
    total += mass;
    const double units = granularity * (place + 1 == belief.size() ? 1 : std::min(total, 1.0));
    const auto whole = static_cast<Index>(units);
    number += grid_->count(state, whole) - grid_->count(state, place == 0 ? 0 : floors_.back());
    floors_.push_back(whole);
    if (units > whole) fractions_.push_back({place, units - whole});
  }
  std::ranges::sort(fractions_, [](const Entry& left, const Entry& right) {
    return std::tie(left.value, left.index) > std::tie(right.value, right.index);
  });

  vertices_.clear();
  double left = 1;
  for (const auto& [place, fraction] : fractions_) {
    if (left > fraction) vertices_.push_back({number, left - fraction});
    left = fraction;
    const auto step = [&, whole = floors_[place]](Index state) {
      return grid_->count(state, whole + 1) - grid_->count(state, whole);
    };
    number += step(belief[place].index) - step(belief[place + 1].index);
  }
  vertices_.push_back({number, left});
  return vertices_;
}

}  // namespace pinch
