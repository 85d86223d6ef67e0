// Exact beliefs for a model whose hidden variables stay independent.
//
// A belief has an entry for each place of the decomposition, zero or not, and a last entry whose
// index is the visible value.
#pragma once

#include <memory>

#include "agents/planning/belief_space.hpp"
#include "model/factored/decomposition.hpp"

namespace pinch {

class ProductGuide;

inline Index visible_part(SparseView belief) { return belief.back().index; }
inline SparseView marginal(const Decomposition& parts, SparseView belief, Index hidden) {
  return belief.subspan(parts.offset(hidden), parts.field(hidden).size);
}

/// Throws an `InputError` if the model cannot start with this visible value.
Belief first_product_belief(const Decomposition& parts, Index visible);

/// Without a guide it has no bounds. Both must outlive it.
std::unique_ptr<BeliefSpace> make_product_space(const Decomposition& parts,
                                                const ProductGuide* guide);

}  // namespace pinch
