// pomdp-solve's `.alpha`: for each vector a line with its action, a line of values, an empty line.
#pragma once

#include <optional>

#include "io/text/atomic_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy.hpp"

namespace pinch {

std::size_t alpha_bytes(const Stage& stage, const Blocks& blocks);

void write_alpha(AtomicFile& file, const Stage& stage, const Blocks& blocks,
                 std::optional<int> decimals = {});

Policy read_alpha(const Source& source, const Model& model);

}  // namespace pinch
