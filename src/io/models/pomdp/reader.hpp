// Reads Cassandra's `.pomdp` format, and MDPs in it. docs/models.md lists what is accepted.
#pragma once

#include "io/models/parsed_model.hpp"

namespace pinch::pomdp {

ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options);

}  // namespace pinch::pomdp
