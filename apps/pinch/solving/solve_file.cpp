#include "pinch/solving/solve_file.hpp"

#include <utility>

#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "pinch/models/model_warnings.hpp"
#include "pinch/solving/display.hpp"
#include "pinch/solving/outputs.hpp"
#include "solvers/controllers/shrink.hpp"
#include "solvers/registry.hpp"

namespace pinch::app {
namespace {

Shrunk solve_showing_progress(const Model& model, const Method& method, Request request,
                              std::optional<Index> most_nodes, Outputs& outputs) {
  StatusLine line;
  request.on_progress = [&](const Progress& progress) {
    outputs.trace(progress);
    if (line.due()) line.show(progress_text(model, progress));
  };
  request.seconds_to_save = [&](std::size_t vectors, std::size_t values) {
    return outputs.seconds_to_save(vectors, values);
  };
  request.on_checkpoint = [&](const Certificate& certificate) {
    // A full disk now need not be one at the end, so the search goes on.
    try {
      outputs.save(certificate);
    } catch (const OutputError& error) {
      warn(error.what());
    }
  };
  const auto run = [&](Request asked) { return solve(model, method, std::move(asked)); };
  return most_nodes ? solve_and_shrink(model, std::move(request), *most_nodes, run)
                    : Shrunk{run(std::move(request))};
}

}  // namespace

Solved solve_file(const std::string& path, const std::string& prefix, const SolveOptions& options) {
  const Method method = configured_method(options);
  const double started = uptime();
  Solved solved{.file = load_model(path, options.discount),
                .load_seconds = uptime() - started,
                .shrunk = options.max_nodes.has_value()};
  const Model& model = solved.file.model;
  if (const auto warning = reward_warning(model)) warn(*warning);
  try {
    Request request = make_request(options, method, model, started);
    check_request(model, method, request);
    if (solved.shrunk) check_shrinkable(model, request);
    catch_interrupts();
    Outputs outputs(model, path, prefix, options);
    auto [result, value_lost] =
        solve_showing_progress(model, method, std::move(request), options.max_nodes, outputs);
    solved.files = outputs.save(result);
    solved.result = std::move(result);
    solved.value_lost = value_lost;
  } catch (const DiscountError& error) {
    throw LocatedError(solved.file.at_discount(error.what()));
  }
  return solved;
}

}  // namespace pinch::app
