#include "io/results/summary.hpp"

#include <fmt/core.h>

#include "io/text/escape.hpp"
#include "io/text/json_field.hpp"
#include "io/text/words.hpp"
#include "pinch/sparse.hpp"

namespace pinch {
namespace {

constexpr std::string_view kFormat = "pinch-batch";
constexpr int kVersion = 1;

std::string json_list(const std::vector<std::string>& texts) {
  return '[' + joined(texts, ",", json_string) + ']';
}

std::string record_json(const Record& record) {
  std::string text =
      fmt::format(R"({{"model":{},"method":{},"status":{},"lower":{},"upper":{},"gap":{})",
                  json_string(record.model), json_string(record.method), json_string(record.status),
                  exact_or(record.lower, "null"), exact_or(record.upper, "null"),
                  exact_or(record.gap(), "null"));
  if (record.vectors) text += fmt::format(R"(,"vectors":{:.0f})", *record.vectors);
  if (record.seconds) text += fmt::format(R"(,"seconds":{:.6f})", *record.seconds);
  if (!record.cause.empty()) text += R"(,"cause":)" + json_string(record.cause);
  if (!record.files.empty()) text += R"(,"files":)" + json_list(record.files);
  if (!record.warnings.empty()) text += R"(,"warnings":)" + json_list(record.warnings);
  if (!record.fingerprint.empty()) text += R"(,"fingerprint":)" + json_string(record.fingerprint);
  return text + '}';
}

Record read_record(const JsonField& field) {
  const auto text = [&](const char* key) { return field.has(key) ? field[key].text() : ""; };
  const auto number = [&](const char* key) {
    return field.has(key) && !field[key].is_null() ? std::optional(field[key].number())
                                                   : std::nullopt;
  };
  const auto texts = [&](const char* key) {
    std::vector<std::string> list;
    if (!field.has(key)) return list;
    for (const JsonField& item : field[key].items()) list.push_back(item.text());
    return list;
  };
  return {text("model"),
          text("method"),
          field[field.has("stop_reason") ? "stop_reason" : "status"].text(),
          text("cause"),
          number("lower"),
          number("upper"),
          number("vectors"),
          number(field.has("solve_seconds") ? "solve_seconds" : "seconds"),
          texts("files"),
          texts("warnings"),
          text("fingerprint")};
}

}  // namespace

std::optional<double> Record::gap() const {
  return lower && upper ? std::optional(*upper - *lower) : std::nullopt;
}

std::string summary_json(const Summary& summary) {
  std::string text = fmt::format(
      R"({{"format":"{}","version":{},"shard":[{},{}],{}"results":[)", kFormat, kVersion,
      summary.shard.part, summary.shard.parts,
      summary.fingerprint.empty() ? ""
                                  : R"("fingerprint":)" + json_string(summary.fingerprint) + ',');
  for (const Record& record : summary.records) {
    (text += &record == summary.records.data() ? "\n" : ",\n") += record_json(record);
  }
  return text + "]}\n";
}

std::string summary_csv(const Summary& summary) {
  std::string text = "model,method,status,lower,upper,gap,vectors,seconds,cause\n";
  for (const Record& record : summary.records) {
    text +=
        fmt::format("{},{},{},{},{},{},{},{},{}\n", csv_cell(record.model), csv_cell(record.method),
                    csv_cell(record.status), exact_or(record.lower, ""), exact_or(record.upper, ""),
                    exact_or(record.gap(), ""), exact_or(record.vectors, ""),
                    exact_or(record.seconds, ""), csv_cell(record.cause));
  }
  return text;
}

std::vector<std::vector<std::string>> summary_table(const Summary& summary) {
  const auto shown = [](std::optional<double> value, int digits) {
    return value ? fmt::format("{:.{}g}", *value, digits) : "";
  };
  std::vector<std::vector<std::string>> rows{
      {"model", "method", "status", "lower", "upper", "gap", "vectors", "seconds", "cause"}};
  for (const Record& record : summary.records) {
    rows.push_back({printable(record.model), printable(record.method), printable(record.status),
                    shown(record.lower, 7), shown(record.upper, 7), shown(record.gap(), 3),
                    shown(record.vectors, 12),
                    record.seconds ? fmt::format("{:.3f}", *record.seconds) : "",
                    printable(record.cause)});
  }
  return rows;
}

bool is_summary(const Source& source) {
  const std::string_view head = trimmed(source.text().substr(0, 4096));
  if (!head.starts_with('{') || head.find("\"pinch-policy\"") != std::string_view::npos) {
    return false;
  }
  const JsonDocument document(source);
  return document.root().has("stop_reason") || document.root().has("shard");
}

Summary read_summary(const Source& source) {
  const JsonDocument document(source);
  const JsonField root = document.root();
  if (root.has("stop_reason")) return {{read_record(root)}};
  if (root["format"].text() != kFormat) root["format"].fail("this is not the summary of a batch");
  if (root["version"].number() != kVersion) {
    root["version"].fail(fmt::format("this Pinch reads only version {}", kVersion));
  }
  const std::vector<JsonField> shard = root["shard"].items(2, "[part, parts]");
  Summary summary{.shard = {shard[0].index(kNone, "a part"), shard[1].index(kNone, "a count")}};
  if (root.has("fingerprint")) summary.fingerprint = root["fingerprint"].text();
  for (const JsonField& item : root["results"].items()) {
    summary.records.push_back(read_record(item));
  }
  return summary;
}

}  // namespace pinch
