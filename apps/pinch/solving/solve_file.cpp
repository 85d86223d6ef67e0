#include "pinch/solving/solve_file.hpp"

#include <exception>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "model/ordinary_form.hpp"
#include "pinch/models/model_warnings.hpp"
#include "pinch/solve.hpp"
#include "pinch/solving/display.hpp"
#include "pinch/solving/outputs.hpp"
#include "solvers/controllers/shrink.hpp"
#include "solvers/salvage.hpp"

namespace pinch::app {
namespace {

/// A job that is run again with `--checkpoint` carries on where it was.
void heed_earlier_certificate(const SolveOptions& options, Checkpoint& checkpoint,
                              Request& request) {
  std::error_code missing;
  const bool resumed = std::filesystem::equivalent(options.resume, checkpoint.path(), missing);
  auto earlier = checkpoint.find_earlier(request, resumed ? request.resume : nullptr);
  if (earlier && options.checkpoint && !request.resume) {
    note("carrying on from " + checkpoint.path());
    request.resume = std::move(earlier);
  }
}

/// Fills in the result, and returns what a bug threw, if one did.
std::exception_ptr run(const Method& method, Request request, std::optional<Index> most_nodes,
                       SolveFiles& files, SolvedFile& solved) {
  const Model& model = solved.file.model;
  StatusLine line;
  request.on_progress = [&](const Progress& progress) {
    files.trace(progress);
    if (line.due()) line.show(progress_text(model, progress));
  };
  request.seconds_to_save = [&](std::size_t vectors, std::size_t values) {
    return files.seconds_to_save(vectors, values);
  };
  request.on_checkpoint = [&](const Certificate& certificate) {
    // A full disk now need not be one at the end, so the search goes on.
    try {
      files.checkpoint().save(certificate);
    } catch (const OutputError& error) {
      warn(error.what());
    }
  };
  log_step(fmt::format("solving by {}; threads: {}, memory limit: {} MB", method.name,
                       thread_slots(), request.limits.memory_bytes.value_or(0) >> 20));
  std::exception_ptr bug;
  const auto solve_once = [&](const Request& asked) {
    Salvaged salvaged = solve_or_salvage(model, method, asked);
    bug = salvaged.bug;
    log_step(fmt::format("{} stopped at iteration {}: {}", salvaged.result.method,
                         salvaged.result.iterations, to_string(salvaged.result.stop_reason)));
    return std::move(salvaged.result);
  };
  const MemoryReserve reserve;
  Shrunk shrunk = most_nodes ? solve_and_shrink(model, std::move(request), *most_nodes, solve_once)
                             : Shrunk{solve_once(request)};
  if (most_nodes) log_step("shrank the controller");
  solved.result = std::move(shrunk.result);
  solved.value_lost = shrunk.value_lost;
  return bug;
}

}  // namespace

SolvedFile solve_file(const std::string& path, const std::string& prefix,
                      const SolveOptions& options) {
  const Method method = configured_method(options);
  const double started = uptime();
  SolvedFile solved{.file = load_model(path, options.discount, options.property),
                    .load_seconds = uptime() - started,
                    .shrunk = options.max_nodes.has_value()};
  const Model& model = solved.file.model;
  if (const auto warning = reward_warning(model)) warn(*warning);
  try {
    Request request = make_request(options, model);
    check_request(model, method, request);
    if (solved.shrunk) check_shrinkable(model, request);
    // Each state of a DRN model offers something, and those that look alike offer the same.
    if (solved.file.property.empty()) {
      if (const auto warning = dead_end_warning(model, request.horizon)) warn(*warning);
    }
    SolveFiles files(model, path, prefix, options);
    if (request.certify) heed_earlier_certificate(options, files.checkpoint(), request);
    catch_interrupts();
    request.limits.seconds = seconds_left(options, method, started);
    const std::exception_ptr bug =
        run(method, std::move(request), options.max_nodes, files, solved);
    solved.files = files.save(solved.result);
    if (options.certify() && !solved.result.certificate) {
      warn("no certificate is written, since the run ended before it had proven both bounds");
    }
    if (bug) {
      warn(fmt::format("the files hold the policy of iteration {}, for which nothing is promised",
                       solved.result.iterations));
      std::rethrow_exception(bug);
    }
  } catch (const DiscountError& error) {
    throw LocatedError(solved.file.at_discount(error.what()));
  }
  return solved;
}

}  // namespace pinch::app
