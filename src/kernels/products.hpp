// Elementwise products of dense vectors, such as a node's values with an observation's chances.
#pragma once

#include <span>

namespace pinch {

/// Adds `scale * first[i] * second[i]` to each `out[i]`.
void add_products(double scale, const double* first, const double* second, std::span<double> out);

}  // namespace pinch
