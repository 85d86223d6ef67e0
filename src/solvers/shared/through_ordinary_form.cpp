#include "solvers/shared/through_ordinary_form.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "model/goals.hpp"
#include "policy/source_policy.hpp"
#include "solvers/run.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch {
namespace {

/// The same request in the terms of a form that is not the model itself.
void translate(Request& request, const OrdinaryForm& form) {
  const char* feature = form.source().changes() ? "changes by step" : "these forbidden actions";
  if (request.certify || request.resume) {
    throw InputError(fmt::format("a certificate cannot cover {}", feature));
  }
  if (!request.beliefs.empty()) {
    throw InputError(fmt::format("no method takes a set of beliefs together with {}", feature));
  }
  if (form.unrolled_steps()) {
    if (request.terminal_values.size() > 1) {
      throw InputError(
          fmt::format("with {}, this method takes only one vector of terminal values", feature));
    }
    request.horizon.reset();
    request.terminal_values.clear();
  }
  for (std::vector<double>& values : request.terminal_values) {
    const std::vector<double> given = std::exchange(values, {});
    for (Index state = 0; state < form.model().states(); ++state) {
      values.push_back(given[form.source_state(state)]);
    }
  }
}

Result complete(Run& run, const Model& model, const Method& method) {
  if (model.discount() == 1 && !run.request().horizon) require_finite_total(model);
  Result result = method.solve(model, run);
  if (result.method.empty()) result.method = method.name;
  result.seconds = run.seconds();
  return result;
}

}  // namespace

Result run_method(const Model& model, const Method& method, Request request) {
  Run run(model, std::move(request));
  return complete(run, model, method);
}

Result run_on_ordinary_form(const Model& model, const Method& method, Request request) {
  const auto seconds = [started = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  const std::vector<double> terminal_values = first_terminal_values(request);
  const OrdinaryForm form(model, {request.horizon, terminal_values});
  if (!form.is_source()) translate(request, form);
  if (request.on_decision && !form.is_source()) {
    request.on_decision(fmt::format(
        "solving an ordinary model of {} states that has the same values", form.model().states()));
  }
  const double spent = seconds();
  if (auto& limit = request.limits.seconds) limit = std::max(0.0, *limit - spent);
  if (request.on_progress) {
    request.on_progress = [spent, report = std::move(request.on_progress)](Progress progress) {
      progress.seconds += spent;
      report(progress);
    };
  }
  const auto translated = [&](Result result) {
    const bool exact = !result.method.empty() && find_method(result.method).traits.exact;
    result.policy = source_policy(result.policy, form, terminal_values, exact);
    result.seconds = seconds();
    return result;
  };
  try {
    Run run(form.model(), std::move(request));
    run.require_vectors();
    return translated(complete(run, form.model(), method));
  } catch (const CrossedBounds& crossed) {
    throw CrossedBounds(crossed.what(), translated(crossed.result()));
  }
}

}  // namespace pinch
