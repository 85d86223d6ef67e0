#include "exact/pruning/witness_lp.hpp"

#include <algorithm>
#include <cmath>

#include "exact/pruning/vectors.hpp"

namespace pinch {
namespace {

/// Columns lie within a half of one, so the game's value is above zero just while the LP's is below
/// one. It counts as zero from this close, and a witness keeps half as far from each wall.
constexpr double kResolution = 1e-12;
constexpr double kLpTolerance = 1e-14;
constexpr std::uint64_t kWorkPerPass = 1000;

}  // namespace

void WitnessLp::start(std::span<const double> candidate, double epsilon) {
  epsilon_ = epsilon;
  candidate_.resize(candidate.size());
  for (std::size_t state = 0; state < candidate.size(); ++state) {
    candidate_[state] = candidate[state] - kRelativeRounding * std::abs(candidate[state]);
  }
  restart();
}

void WitnessLp::restart() {
  columns_.clear();
  belief_.clear();
  walls_helped_ = false;
}

WitnessLp::Verdict WitnessLp::search(const DoubleTiles& rivals, const BeliefRegion& region) {
  if (!columns_.empty()) {
    const Verdict verdict = generate_columns(rivals, region.walls());
    if (verdict != Verdict::kUnsure) return verdict;
    restart();
  }
  const DoubleTiles::Hit closest = rivals.closest(candidate_);
  work_ += kWorkPerPass / 2 + std::uint64_t{rivals.size()} * rivals.length();
  loss_ = std::max(closest.score, 0.0);
  if (loss_ <= epsilon_) return Verdict::kDominated;

  ones_.resize(candidate_.size(), 1);
  entries_.resize(candidate_.size());
  row_scales_ = ones_;
  while (true) {
    lp_.reset(ones_);
    add_column(rivals, closest.index, false);
    const Verdict verdict = generate_columns(rivals, region.walls());
    if (verdict != Verdict::kUnsure || !shrink_rows(std::min(loss_, closest.score))) return verdict;
    restart();
  }
}

/// A huge penalty on the candidate confines its witnesses to a sliver, and drowns the differences
/// that matter there. Scales such rows down to about their size, and says whether there were any.
bool WitnessLp::shrink_rows(double difference) {
  const std::size_t states = candidate_.size();
  bool shrunk = false;
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const double lag = sources_[column * states + state] - candidate_[state];
      if (columns_[column].wall || lag * row_scales_[state] <= 1e4 * difference) continue;
      row_scales_[state] = 1e2 * difference / lag;
      shrunk = true;
    }
  }
  return shrunk;
}

/// Returns false if the LP has this column already.
bool WitnessLp::add_column(const DoubleTiles& source, Index index, bool wall) {
  bool known = false;
  for (const Column& column : columns_) known |= column.index == index && column.wall == wall;
  if (known) return false;

  const std::size_t states = candidate_.size();
  const std::size_t end = (columns_.size() + 1) * states;
  if (sources_.size() < end) sources_.resize(2 * end);
  const std::span values(sources_.data() + end - states, states);
  source.get(index, values);
  double largest = 1e-300;
  for (std::size_t state = 0; state < states; ++state) {
    const double lead = (wall ? 0 : candidate_[state] - epsilon_ / 2) - values[state];
    entries_[state] = lead * row_scales_[state];
    largest = std::max(largest, std::abs(entries_[state]));
  }
  const double scale = 0.5 / largest;
  for (double& entry : entries_) entry = 1 + entry * scale;
  lp_.add_column(entries_, 1);
  columns_.push_back({index, wall, scale});
  return true;
}

WitnessLp::Verdict WitnessLp::generate_columns(const DoubleTiles& rivals,
                                               const DoubleTiles& walls) {
  while (true) {
    lp_.solve(kLpTolerance);
    if (lp_.objective() >= 1 - kResolution && certify()) return Verdict::kDominated;
    lp_.dual(belief_);
    for (Entry& entry : belief_) entry.value *= row_scales_[entry.index];
    const double total = sum(belief_);
    work_ += kWorkPerPass + candidate_.size() * (3 * EffortBudget::kScalar + columns_.size()) +
             belief_.size() * (rivals.size() + walls.size());

    const DoubleTiles::Hit rival = rivals.highest(belief_);
    const bool beaten = rival.score >= dot(belief_, candidate_) - total * epsilon_ / 2;
    const DoubleTiles::Hit wall =
        walls.size() > 0 ? walls.highest(belief_) : DoubleTiles::Hit{kNone, -1};
    const bool outside = wall.score > -total * kResolution / 2;
    bool grown = beaten && add_column(rivals, rival.index, false);
    grown = (outside && add_column(walls, wall.index, true)) || grown;
    if (grown) continue;

    normalize(belief_);
    if (!beaten && wall.score <= 0) return Verdict::kWitness;
    return certify() ? Verdict::kDominated : Verdict::kUnsure;
  }
}

/// Within the region, the best rival is at least the mixture of rivals plus that of walls.
bool WitnessLp::certify() {
  const std::size_t states = candidate_.size();
  mixed_rivals_.assign(states, 0);
  mixed_walls_.assign(states, 0);
  lp_.primal(amounts_);
  double rival_weight = 0;
  walls_helped_ = false;
  for (const auto& [column, amount] : amounts_) {
    const bool wall = columns_[column].wall;
    const double weight = amount * columns_[column].scale;
    double* mixed = wall ? mixed_walls_.data() : mixed_rivals_.data();
    const double* values = sources_.data() + column * states;
    for (std::size_t state = 0; state < states; ++state) mixed[state] += weight * values[state];
    rival_weight += wall ? 0 : weight;
    walls_helped_ |= wall;
  }
  if (rival_weight == 0) {
    // The walls alone may leave the region no interior, and then its neighbours cover it.
    const bool empty =
        walls_helped_ && *std::min_element(mixed_walls_.begin(), mixed_walls_.end()) >= 0;
    walls_helped_ = false;
    loss_ = empty ? 0 : kInfinity;
    return empty;
  }
  const double scale = 1 / rival_weight;
  loss_ = 0;
  for (std::size_t state = 0; state < states; ++state) {
    mixed_rivals_[state] *= scale;
    mixed_walls_[state] *= -scale;
    loss_ = std::max(loss_, candidate_[state] - mixed_rivals_[state] + mixed_walls_[state]);
  }
  return loss_ <= epsilon_;
}

bool WitnessLp::dominating_ray(DoubleTiles::Ray& ray) {
  if (!walls_helped_) return false;
  for (double& value : mixed_rivals_) value += kRelativeRounding * std::abs(value);
  ray.assign(mixed_rivals_, mixed_walls_);
  walls_helped_ = false;
  return true;
}

}  // namespace pinch
