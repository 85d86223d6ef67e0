#include "pinch/solving/display.hpp"

#include <cmath>

#include <fmt/format.h>

#include "common/json_text.hpp"
#include "controllers/controller_search.hpp"
#include "io/text/words.hpp"

namespace pinch::app {
namespace {

/// Rounds away from the optimum (`outward` is -1 or 1), so that the figure shown is a bound too.
std::string rounded_bound(std::optional<double> bound, int outward) {
  constexpr int kDigits = 9;
  if (!bound) return "none";
  if (*bound == 0 || !std::isnormal(*bound)) return fmt::format("{}", *bound);
  const double unit = std::pow(10, std::floor(std::log10(std::abs(*bound))) - (kDigits - 1));
  constexpr double kNoise = 1e-5;  // Of the last digit: an exact 6 should show as 6.
  return fmt::format("{:.{}g}", outward * std::ceil(outward * *bound / unit - kNoise) * unit,
                     kDigits);
}

std::string rounded_gap(const Bounds& bounds) {
  return bounds.gap() ? fmt::format("{:.4g}", *bounds.gap()) : "unknown";
}

}  // namespace

std::string progress_text(const Model& model, const Progress& progress) {
  const Bounds own = progress.bounds.in_own_units(model);
  return fmt::format("{:.1f} s  lower {}  upper {}  gap {}", progress.seconds,
                     rounded_bound(own.lower, -1), rounded_bound(own.upper, 1), rounded_gap(own));
}

std::string bound_lines(const ModelFile& file, const Bounds& bounds) {
  const Bounds own = bounds.in_own_units(file.model);
  const char* unit = file.model.data().objective == Objective::kCost ? " (cost)" : "";
  if (!file.property.empty())
    unit = file.property[0] == 'P' ? " (probability)" : " (expected reward)";
  if (!file.property.empty() && file.model.discount() < 1) unit = " (discounted)";
  return fmt::format("lower    {}{}\nupper    {}{}\ngap      {}\n", rounded_bound(own.lower, -1),
                     own.lower ? unit : "", rounded_bound(own.upper, 1), own.upper ? unit : "",
                     rounded_gap(own));
}

std::string as_text(const SolvedFile& solved) {
  const auto& [source, result, files, load_seconds, shrunk, value_lost] = solved;
  const Model& model = source.model;
  std::string text =
      fmt::format("model    {} states, {} actions, {} observations, discount {}\n", model.states(),
                  model.actions(), model.observations(), model.discount());
  if (!source.property.empty()) text += fmt::format("property {}\n", printable(source.property));
  text += fmt::format("method   {}\n", result.method);
  text += bound_lines(source, result.bounds);
  text += fmt::format("stopped  {}, at iteration {} after {:.3f} s\n",
                      to_string(result.stop_reason), result.iterations, result.seconds);
  text += fmt::format("vectors  {}\n", node_count(result.policy));
  if (value_lost) text += fmt::format("lost     {:.4g} to --max-nodes\n", *value_lost);
  for (const std::string& file : files) text += fmt::format("wrote    {}\n", file);
  return text;
}

std::string as_json(const SolvedFile& solved) {
  const auto& [source, result, files, load_seconds, shrunk, value_lost] = solved;
  const Model& model = source.model;
  const Bounds own = result.bounds.in_own_units(model);
  nlohmann::ordered_json object{{"method", result.method},
                                {"states", model.states()},
                                {"actions", model.actions()},
                                {"observations", model.observations()},
                                {"discount", model.discount()},
                                {"lower", or_null(own.lower)},
                                {"upper", or_null(own.upper)},
                                {"gap", or_null(own.gap())},
                                {"stop_reason", to_string(result.stop_reason)},
                                {"iterations", result.iterations},
                                {"vectors", node_count(result.policy)},
                                {"files", files},
                                {"load_seconds", load_seconds},
                                {"solve_seconds", result.seconds}};
  if (!source.property.empty()) object["property"] = source.property;
  if (shrunk) object["value_lost"] = or_null(value_lost);
  return json_text(object);
}

}  // namespace pinch::app
