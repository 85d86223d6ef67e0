// pomdp-solve's `.pg`: for each node a line with its number, its action and, by observation, its
// successors. A policy with a horizon is unrolled: the nodes of the first decision come first, and
// those of the last have `-` for every successor.
#pragma once

#include <optional>
#include <string>

#include "io/text/atomic_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy.hpp"

namespace pinch {

std::size_t graph_bytes(const Policy& policy, const Model& model);

void write_graph(AtomicFile& file, const Policy& policy, const Model& model);

/// One stage, with its links numbered as they are.
void write_graph(AtomicFile& file, const Stage& stage, const Model& model);

/// The controller that a file describes, with no values yet.
Policy read_graph(const Source& source, const Model& model);

/// Gives such a controller the values that it earns. Throws an `InputError` if that is too costly.
void evaluate_graph(Policy& graph, const Model& model);

/// Why these vectors cannot be the first decision of such a controller, if they cannot.
std::optional<std::string> why_no_pair(const Policy& vectors, const Policy& graph);

/// Makes the vectors that first decision. If the links show that they were not solved at the
/// model's discount, and do not earn them, says so in words that follow the file's name.
std::optional<std::string> attach_graph(Policy& vectors, Policy graph, const Model& model);

}  // namespace pinch
