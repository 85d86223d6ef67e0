// The ways in which a batch solves each model: its methods, under each setting and seed.
#pragma once

#include <string>
#include <vector>

#include "io/results/summary.hpp"
#include "pinch/solving/solve_options.hpp"

namespace pinch::app {

/// `varied` holds such as "points=100,1000", and `seeds` such as "7" or "1-5". A method runs under
/// every combination of the options that it has. Throws an `InputError` for any that cannot be
/// used.
std::vector<Variant> list_variants(const std::vector<std::string>& methods,
                                   const std::vector<std::string>& varied,
                                   const std::vector<std::string>& seeds,
                                   const SolveOptions& options);

/// The batch's options, with the variant's in their place.
SolveOptions options_for(const Variant& variant, SolveOptions options);

}  // namespace pinch::app
