#include "solvers/salvage.hpp"

#include <algorithm>
#include <chrono>
#include <new>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "pinch/errors.hpp"
#include "pinch/solve.hpp"

namespace pinch {
namespace {

using Clock = std::chrono::steady_clock;

/// Stops at this iteration or, if that fails too, at ever earlier ones.
std::optional<Result> replay(const Model& model, const Method& method, Request request,
                             std::int64_t iterations, Clock::time_point started) {
  const std::optional<double> seconds = request.limits.seconds;
  request.certify = false;
  request.on_progress = {};
  while (true) {
    if (request.on_decision) {
      request.on_decision(fmt::format("the run failed; repeating it to iteration {}", iterations));
    }
    const std::chrono::duration<double> spent = Clock::now() - started;
    if (seconds) request.limits.seconds = std::max(0.0, *seconds - spent.count());
    request.limits.iterations = iterations;
    try {
      return solve(model, method, request);
    } catch (const std::exception&) {
      if (iterations == 0) return std::nullopt;
      iterations /= 2;
    }
  }
}

/// For when even a method's first bounds do not fit.
std::optional<Result> crudest_result(const Model& model, const Request& request) {
  const bool applies = request.terminal_values.empty() && !request.resume &&
                       (request.horizon || model.discount() < 1);
  if (!applies) return std::nullopt;
  return solve(model, find_method("baws"), {.horizon = request.horizon});
}

}  // namespace

Salvaged solve_or_salvage(const Model& model, const Method& method, const Request& request) {
  const Clock::time_point started = Clock::now();
  std::optional<std::int64_t> reported;
  Request watched = request;
  watched.on_progress = [&](const Progress& progress) {
    reported = progress.iteration;
    if (request.on_progress) request.on_progress(progress);
  };

  std::optional<Result> result;
  std::exception_ptr bug;
  try {
    return {solve(model, method, std::move(watched))};
  } catch (const InputError&) {
    throw;
  } catch (const OutputError&) {
    throw;
  } catch (const CrossedBounds& crossed) {
    result = crossed.result();
    bug = std::current_exception();
  } catch (const std::bad_alloc&) {
    if (reported) result = replay(model, method, request, *reported, started);
    if (!result) result = crudest_result(model, request);
    if (!result) throw;
    result->stop_reason = StopReason::kMemoryLimit;
  } catch (...) {
    // The last report may be the one that failed its check.
    if (reported > 0) result = replay(model, method, request, *reported - 1, started);
    if (!result) throw;
    bug = std::current_exception();
  }
  result->seconds = std::chrono::duration<double>(Clock::now() - started).count();
  return {std::move(*result), bug};
}

}  // namespace pinch
