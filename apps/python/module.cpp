// The compiled half of the package `pinch_pomdp`.
#include "bindings.hpp"
#include "job.hpp"

namespace pinch::python {
namespace {

void set_error(const char* type, const Error& error) {
  try {
    const nb::object raised = make_error(type, error.what());
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (nb::python_error& failure) {
    failure.restore();
  }
}

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const OutputError& error) {
    set_error("OutputError", error);
  } catch (const Refuted& error) {
    set_error("Refuted", error);
  } catch (const Error& error) {
    set_error("InternalError", error);
  }
}

}  // namespace
}  // namespace pinch::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace pinch::python;
  // Python need not free everything at exit, which is no news for a user.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_errors);
  guard_threads();
  module.attr("version") = PINCH_VERSION;
  bind_models(module);
  bind_policies(module);
  bind_players(module);
  bind_agents(module);
  bind_simulation(module);
  bind_explaining(module);
  bind_simulators(module);
  bind_solving(module);
  bind_worlds(module);
  bind_learning(module);
}
