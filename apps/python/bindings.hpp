// The areas of the module, each in a file of its own. A class is bound before those that use it.
#pragma once

#include "conversions.hpp"

namespace pinch::python {

void bind_models(nb::module_& module);
void bind_policies(nb::module_& module);
void bind_players(nb::module_& module);
void bind_agents(nb::module_& module);
void bind_simulation(nb::module_& module);
void bind_explaining(nb::module_& module);
void bind_simulators(nb::module_& module);
void bind_solving(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_learning(nb::module_& module);

}  // namespace pinch::python
