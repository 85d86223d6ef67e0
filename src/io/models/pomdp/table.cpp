#include "io/models/pomdp/table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pinch::pomdp {
namespace {

constexpr Cell kUnwritten;

constexpr std::uint64_t key(Index column, Index observation) {
  return std::uint64_t{column} << 32 | observation;
}

constexpr auto kKey = [](const Cell& cell) { return key(cell.column, cell.observation); };

/// Sorts a bucket, so that a cell for the whole row comes last, and moves the cells that nothing in
/// it overrides to `out`.
Cell* settle(std::span<Cell> bucket, Cell* out) {
  const auto before = [](const Cell& left, const Cell& right) {
    return std::pair(kKey(left), left.offset) < std::pair(kKey(right), right.offset);
  };
  // A row of numbers is added after the cell that clears it, and is otherwise in order.
  if (bucket.front().covers_row()) std::rotate(bucket.begin(), bucket.begin() + 1, bucket.end());
  if (!std::ranges::is_sorted(bucket, before)) std::ranges::sort(bucket, before);
  const std::uint32_t cleared = bucket.back().covers_row() ? bucket.back().offset : 0;
  for (std::size_t at = 0; at < bucket.size(); ++at) {
    const bool repeated = at + 1 < bucket.size() && kKey(bucket[at + 1]) == kKey(bucket[at]);
    if (!repeated && bucket[at].offset >= cleared) *out++ = bucket[at];
  }
  return out;
}

}  // namespace

std::size_t TableRow::cells() const {
  return layers_[0].size() + layers_[1].size() + layers_[2].size() + layers_[3].size();
}

bool TableRow::names_observations(Index column) const {
  return std::ranges::any_of(layers_, [&](std::span<const Cell> layer) {
    const auto first = std::ranges::lower_bound(layer, key(column, 0), {}, kKey);
    return first != layer.end() && kKey(*first) < key(column, kAll);
  });
}

const Cell& TableRow::latest(Index column, Index observation, const Cell& fallback) const {
  const Cell* winner = &fallback;
  const std::uint64_t wanted = key(column, observation);
  for (const std::span<const Cell> layer : layers_) {
    const auto cell = std::ranges::lower_bound(layer, wanted, {}, kKey);
    if (cell != layer.end() && kKey(*cell) == wanted && cell->offset > winner->offset) {
      winner = &*cell;
    }
  }
  return *winner;
}

Table Table::of_overrides() {
  Table table;
  table.all_zero_ = false;
  return table;
}

void Table::add(Index action, Index state, const Cell& cell) {
  // Files often start by setting to zero what is zero already.
  all_zero_ = all_zero_ && cell.value == 0 && cell.fill == Fill::kValue;
  if (all_zero_ && state == kAll && !cell.covers_row()) return;
  added_.push_back({action, state, cell});
}

void Table::index(Index actions, Index states) {
  states_ = states;
  // A counting sort. Counts stand two slots up, so that placing the cells leaves the starts.
  starts_.assign(bucket(actions, kAll) + 2, 0);
  for (const Added& each : added_) ++starts_[bucket(each.action, each.state) + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  cells_.resize(added_.size());
  for (const Added& each : added_) {
    cells_[starts_[bucket(each.action, each.state) + 1]++] = each.cell;
  }
  added_ = {};

  Cell* out = cells_.data();
  std::uint32_t begin = 0;
  for (std::size_t next = 1; next < starts_.size(); ++next) {
    const std::uint32_t end = starts_[next];
    if (begin < end) out = settle({cells_.data() + begin, cells_.data() + end}, out);
    starts_[next] = static_cast<std::uint32_t>(out - cells_.data());
    begin = end;
  }
}

void Table::override_with(Table later, Index actions) {
  if (later.added_.empty()) return;
  added_ = std::move(later.added_);
  for (std::size_t each = 0; each < bucket(actions, kAll); ++each) {
    const Index action = static_cast<Index>(each / (states_ + 1)) - 1;
    const Index state = static_cast<Index>(each % (states_ + 1)) - 1;
    for (std::uint32_t cell = starts_[each]; cell < starts_[each + 1]; ++cell) {
      added_.push_back({action, state, cells_[cell]});
    }
  }
  index(actions, states_);
}

TableRow Table::row(Index action, Index state) const {
  const std::array buckets{bucket(action, state), bucket(kAll, state), bucket(action, kAll),
                           bucket(kAll, kAll)};
  TableRow row;
  row.base_ = &kUnwritten;
  for (std::size_t layer = 0; layer < buckets.size(); ++layer) {
    const Cell* begin = cells_.data() + starts_[buckets[layer]];
    const Cell* end = cells_.data() + starts_[buckets[layer] + 1];
    if (begin != end && end[-1].covers_row()) {
      --end;
      if (end->offset > row.base_->offset) row.base_ = end;
    }
    row.layers_[layer] = {begin, end};
  }
  return row;
}

}  // namespace pinch::pomdp
