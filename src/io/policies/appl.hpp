// APPL's `.policy`: XML with the vectors of the first decision, grouped by the fully observed part
// of the state and as long as the hidden part.
#pragma once

#include <string>

#include "io/policies/policy_file.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy.hpp"

namespace pinch {

std::size_t appl_bytes(const Policy& policy, const Model& model);

void write_appl(AtomicFile& file, const Policy& policy, const Model& model,
                const std::string& model_name, bool states_discount);

PolicyFile read_appl(const Source& source, const Model& model);

}  // namespace pinch
