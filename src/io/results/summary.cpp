#include "io/results/summary.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/text/escape.hpp"
#include "io/text/json_field.hpp"
#include "io/text/words.hpp"
#include "pinch/sparse.hpp"

namespace pinch {
namespace {

constexpr std::string_view kFormat = "pinch-batch";
/// Version 2 adds keys to each result, and so version 1 reads as one that lacks them.
constexpr int kVersion = 2;

using Json = nlohmann::ordered_json;

Json result_json(const JobResult& result) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json object{{"model", result.model},          {"method", result.variant.method},
              {"status", result.status},        {"lower", or_null(result.lower)},
              {"upper", or_null(result.upper)}, {"gap", or_null(result.gap())}};
  const auto add_unless_empty = [&](const char* key, const auto& value) {
    if (!value.empty()) object[key] = value;
  };
  add_unless_empty("settings", result.variant.settings);
  if (result.variant.seed) object["seed"] = *result.variant.seed;
  if (result.target_gap) object["target_gap"] = *result.target_gap;
  if (result.least_reward) object["least_reward"] = *result.least_reward;
  for (const auto& [history, action] : result.opening) {
    if (history.empty()) {
      object["first_action"] = action;
    } else {
      object["later_actions"].push_back({{"after", history}, {"action", action}});
    }
  }
  if (result.inputs) {
    object["file_hash"] = result.inputs->file_hash;
    object["model_hash"] = result.inputs->model_hash;
    object["options"] = result.inputs->options;
  }
  if (result.vectors) object["vectors"] = static_cast<std::int64_t>(*result.vectors);
  if (result.seconds) object["seconds"] = *result.seconds;
  add_unless_empty("cause", result.cause);
  add_unless_empty("path", result.path);
  add_unless_empty("files", result.files);
  add_unless_empty("warnings", result.warnings);
  add_unless_empty("fingerprint", result.fingerprint);
  return object;
}

JobResult result_from(const JsonField& field) {
  const auto text = [&](const char* key) {
    return field.has(key) ? std::string(field[key].text()) : "";
  };
  const auto number = [&](const char* key) {
    return field.has(key) && !field[key].is_null() ? std::optional(field[key].number())
                                                   : std::nullopt;
  };
  const auto items = [&](const char* key) {
    return field.has(key) ? field[key].items() : std::vector<JsonField>();
  };
  JobResult result{
      .model = text("model"),
      .status = std::string(field[field.has("stop_reason") ? "stop_reason" : "status"].text()),
      .lower = number("lower"),
      .upper = number("upper"),
      .target_gap = number("target_gap"),
      .least_reward = number("least_reward"),
      .cause = text("cause"),
      .vectors = number("vectors"),
      .seconds = number(field.has("solve_seconds") ? "solve_seconds" : "seconds"),
      .path = text("path"),
      .fingerprint = text("fingerprint")};
  result.variant.method = text("method");
  result.variant.settings = text("settings");
  if (field.has("seed")) result.variant.seed = field["seed"].index(kNone, "a seed");
  if (field.has("first_action")) result.opening[""] = text("first_action");
  for (const JsonField& later : items("later_actions")) {
    result.opening.emplace(later["after"].text(), later["action"].text());
  }
  if (field.has("options"))
    result.inputs = {text("file_hash"), text("model_hash"), text("options")};
  for (const JsonField& file : items("files")) result.files.emplace_back(file.text());
  for (const JsonField& warning : items("warnings")) result.warnings.emplace_back(warning.text());
  return result;
}

bool is_experiment(const BatchSummary& summary) {
  return std::ranges::any_of(summary.results, [](const JobResult& result) {
    return result.variant.seed || !result.variant.settings.empty();
  });
}

}  // namespace

std::string Variant::label() const {
  std::string text = method;
  for (const std::string_view setting : split(settings, " ")) text += fmt::format("+{}", setting);
  return seed ? fmt::format("{}+seed={}", text, *seed) : text;
}

std::optional<double> JobResult::gap() const {
  return lower && upper ? std::optional(*upper - *lower) : std::nullopt;
}

std::string summary_json(const BatchSummary& summary) {
  Json root{{"format", kFormat},
            {"version", kVersion},
            {"shard", {summary.shard.part, summary.shard.parts}}};
  if (!summary.fingerprint.empty()) root["fingerprint"] = summary.fingerprint;
  Json& results = root["results"] = Json::array();
  for (const JobResult& result : summary.results) results.push_back(result_json(result));
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string summary_csv(const BatchSummary& summary) {
  const bool varied = is_experiment(summary);
  std::string text = "model,method,status,lower,upper,gap,vectors,seconds,cause";
  text += varied ? ",settings,seed\n" : "\n";
  for (const JobResult& result : summary.results) {
    const auto& [method, settings, seed] = result.variant;
    text +=
        fmt::format("{},{},{},{},{},{},{},{},{}", csv_cell(result.model), csv_cell(method),
                    csv_cell(result.status), exact_or(result.lower, ""), exact_or(result.upper, ""),
                    exact_or(result.gap(), ""), exact_or(result.vectors, ""),
                    exact_or(result.seconds, ""), csv_cell(result.cause));
    if (varied)
      text += fmt::format(",{},{}", csv_cell(settings), seed ? std::to_string(*seed) : "");
    text += '\n';
  }
  return text;
}

bool is_summary(const Source& source) {
  const std::string_view head = trimmed(source.text().substr(0, 4096));
  if (!head.starts_with('{') || head.find("\"pinch-policy\"") != std::string_view::npos) {
    return false;
  }
  const JsonDocument document(source);
  return document.root().has("stop_reason") || document.root().has("shard");
}

BatchSummary read_summary(const Source& source) {
  const JsonDocument document(source);
  const JsonField root = document.root();
  if (root.has("stop_reason")) return {{result_from(root)}};
  if (root["format"].text() != kFormat) root["format"].fail("this is not the summary of a batch");
  if (const double version = root["version"].number(); version != 1 && version != kVersion) {
    root["version"].fail(fmt::format("this Pinch reads only versions 1 to {}", kVersion));
  }
  const std::vector<JsonField> shard = root["shard"].items(2, "[part, parts]");
  BatchSummary summary{
      .shard = {shard[0].index(kNone, "a part"), shard[1].index(kNone, "a count")}};
  if (root.has("fingerprint")) summary.fingerprint = root["fingerprint"].text();
  for (const JsonField& item : root["results"].items()) {
    summary.results.push_back(result_from(item));
  }
  return summary;
}

}  // namespace pinch
