#include "kernels/rows.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t kLanes>
HWY_INLINE void mix_lanes(const double* cells, std::size_t stride, SparseView weights,
                          const double* start, double* out) {
  const hn::CappedTag<double, kLanes> doubles;
  for (std::size_t at = 0; at < stride; at += Lanes(doubles)) {
    const auto add = [&](const Entry& weight, hn::Vec<decltype(doubles)> total) HWY_ATTR {
      return MulAdd(Set(doubles, weight.value), LoadU(doubles, cells + weight.index * stride + at),
                    total);
    };
    auto even = start == nullptr ? Zero(doubles) : LoadU(doubles, start + at);
    auto odd = Zero(doubles);
    std::size_t index = 0;
    for (; index + 1 < weights.size(); index += 2) {
      even = add(weights[index], even);
      odd = add(weights[index + 1], odd);
    }
    if (index < weights.size()) even = add(weights[index], even);
    StoreU(Add(even, odd), doubles, out + at);
  }
}

void mix_rows(const double* cells, std::size_t stride, SparseView weights, const double* start,
              double* out) {
  if (stride == 4) {
    mix_lanes<4>(cells, stride, weights, start, out);
  } else {
    mix_lanes<8>(cells, stride, weights, start, out);
  }
}

template <std::size_t kLanes>
HWY_INLINE double informed_lanes(const RowTable& table, const Model& model, Index action,
                                 Index state, RowTable::Outcomes& outcomes) {
  const hn::CappedTag<double, kLanes> doubles;
  const std::size_t stride = table.stride();
  double* sums = outcomes.sums.data();
  Index* seen = outcomes.seen.data();
  Index* slots = outcomes.slots.data();
  Index count = 0;
  for (const auto [next, moved] : model.transitions(action, state)) {
    const double* row = table[next].data();
    for (const auto [observation, chance] : model.emissions(action, next)) {
      seen[count] = observation;
      const Index slot = slots[observation] = std::min(slots[observation], count);
      count += static_cast<Index>(slot == count);
      double* sum = sums + slot * stride;
      for (std::size_t at = 0; at < stride; at += Lanes(doubles)) {
        StoreU(MulAdd(Set(doubles, moved * chance), LoadU(doubles, row + at),
                      LoadU(doubles, sum + at)),
               doubles, sum + at);
      }
    }
  }

  double total = 0;
  for (Index slot = 0; slot < count; ++slot) {
    double* sum = sums + slot * stride;
    auto best = Set(doubles, -kInfinity);
    for (std::size_t at = 0; at < table.width(); at += Lanes(doubles)) {
      best = IfThenElse(FirstN(doubles, std::min(kLanes, table.width() - at)),
                        Max(best, LoadU(doubles, sum + at)), best);
      StoreU(Zero(doubles), doubles, sum + at);
    }
    total += GetLane(MaxOfLanes(doubles, best));
    slots[seen[slot]] = kNone;
  }
  return total;
}

double informed_rows(const RowTable& table, const Model& model, Index action, Index state,
                     RowTable::Outcomes& outcomes) {
  return table.stride() == 4 ? informed_lanes<4>(table, model, action, state, outcomes)
                             : informed_lanes<8>(table, model, action, state, outcomes);
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

HWY_EXPORT(mix_rows);
Index RowTable::mix(SparseView weights, const double* start, double* out,
                    std::size_t first_row) const {
  HWY_DYNAMIC_DISPATCH(mix_rows)(cells_.data() + first_row * stride_, stride_, weights, start, out);
  Index best = 0;
  double highest = out[0];
  for (Index column = 1; column < width_; ++column) {
    best = out[column] > highest ? column : best;
    highest = std::max(highest, out[column]);
  }
  return best;
}

Entry RowTable::best(SparseView weights) const {
  boost::container::small_vector<double, 32> sums(stride_, boost::container::default_init);
  const Index column = mix(weights, nullptr, sums.data());
  return {column, sums[column]};
}

HWY_EXPORT(informed_rows);
double RowTable::informed_value(const Model& model, Index action, Index state,
                                Outcomes& outcomes) const {
  if (outcomes.seen.empty()) {
    outcomes.sums.resize(std::size_t{model.observations()} * stride_);
    outcomes.slots.resize(model.observations(), kNone);
    outcomes.seen.resize(model.observations() + 1);
  }
  return HWY_DYNAMIC_DISPATCH(informed_rows)(*this, model, action, state, outcomes);
}

}  // namespace pinch
#endif
