// Benchmark models of any size. Each throws an `InputError` for a size past the limits.
#pragma once

#include <cstdint>

#include "io/text/text_sink.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct RockSampleOptions {
  Index size = 7;
  Index rocks = 8;
  std::uint64_t seed = 0;  ///< Places the rocks if no layout is standard for these sizes.
  bool mixed = true;       ///< Whether the rover's position is a fully observed variable.
};

/// RockSample (Smith and Simmons 2004) as factored POMDPX text, which stays small where the flat
/// model is vast.
void write_rock_sample(const RockSampleOptions& options, const Drain& drain);

/// Tag (Pineau, Gordon and Thrun 2003). If `mixed`, the robot's position is a visible variable, so
/// the robot knows it from the start; otherwise it learns it from its first observation.
ModelData tag_model(bool mixed);

/// Bakker's T-maze (2001), whose corridor has this many cells between the sign and the junction.
ModelData t_maze_model(Index corridor);

/// The grid of Guez, Silver and Dayan (2012), an MDP. A move slips to each side with chance 0.1,
/// and the far corner pays 1 and leads back to the start.
ModelData grid_model(Index size);

struct RandomModelOptions {
  Index states = 10;
  Index actions = 3;
  Index observations = 3;
  double density = 1;  ///< The share of each row of T and O that is not zero; at least one entry.
  std::uint64_t seed = 0;
};

/// Starts uniformly, and pays rewards from [-1, 1). The same options give the same model anywhere.
ModelData generate_random_model(const RandomModelOptions& options);

}  // namespace pinch
