// What the two halves of `Model` share, and where a model came from.
#pragma once

#include "conversions.hpp"

namespace pinch::python {

/// Adds the constructor, and the ways back to arrays.
void bind_model_arrays(nb::class_<Model>& type);

/// The constructor's arguments, in a form that is sparse and needs no SciPy.
nb::dict pickled_arrays(const Model& model);

/// Whether it was read with a discount in place of its file's, as policies and certificates state.
bool discount_overridden(const SharedModel& model);

/// Whether it was read from a DRN file.
bool answers_property(const SharedModel& model);

}  // namespace pinch::python
