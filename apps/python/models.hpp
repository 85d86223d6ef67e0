// Where a model of the module came from.
#pragma once

#include "conversions.hpp"

namespace pinch::python {

/// Whether it was read with a discount in place of its file's, as policies and certificates state.
bool discount_overridden(const SharedModel& model);

}  // namespace pinch::python
