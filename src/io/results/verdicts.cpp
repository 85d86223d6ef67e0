#include "io/results/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "io/text/escape.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

std::string disagreement(const Record& expected, const Record& actual,
                         std::optional<double> tolerance) {
  if (!expected.solved() || !actual.solved()) {
    if (expected.status == "error" && actual.status == "error") return "";
    return fmt::format("expected {}, but got {}{}{}", expected.status, actual.status,
                       actual.cause.empty() ? "" : ": ", actual.cause);
  }
  const auto [narrower, wider] =
      std::minmax({expected.gap().value_or(0), actual.gap().value_or(0)});
  const double gap =
      expected.status == "converged" && actual.status == "converged" ? wider : narrower;
  for (const auto& [name, bound] :
       {std::pair("lower", &Record::lower), {"upper", &Record::upper}}) {
    const std::optional<double> wanted = expected.*bound;
    const std::optional<double> got = actual.*bound;
    const double allowed = tolerance.value_or(gap + 1e-6 * std::abs(wanted.value_or(0)));
    if (wanted && got ? std::abs(*wanted - *got) <= allowed : wanted == got) continue;
    return fmt::format("expected {} bound {}, but got {} (tolerance {:.3g})", name,
                       exact_or(wanted, "none"), exact_or(got, "none"), allowed);
  }
  return "";
}

}  // namespace

std::vector<Verdict> compare_summaries(const Summary& expected, const Summary& actual,
                                       std::optional<double> tolerance) {
  // A single solve has no name, and is compared whatever its method.
  const auto key = [](const Record& record) {
    return std::pair(record.model, record.model.empty() ? "" : record.method);
  };
  std::map<std::pair<std::string, std::string>, std::pair<const Record*, const Record*>> pairs;
  for (const Record& record : expected.records) pairs[key(record)].first = &record;
  for (const Record& record : actual.records) pairs[key(record)].second = &record;

  std::vector<Verdict> verdicts;
  for (const auto& [name, records] : pairs) {
    const auto [wanted, got] = records;
    Verdict verdict{name.first, name.second, "it is expected, but was not run"};
    if (got != nullptr) {
      verdict.failure =
          wanted == nullptr ? "it has no expected result" : disagreement(*wanted, *got, tolerance);
      verdict.seconds = got->seconds.value_or(0);
    }
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

std::string junit_report(const std::vector<Verdict>& verdicts) {
  std::string cases;
  int failures = 0;
  for (const auto& [model, method, failure, seconds] : verdicts) {
    cases += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.6f}">)",
                         markup_text(method), markup_text(model), seconds);
    if (!failure.empty()) cases += fmt::format(R"(<failure message="{}"/>)", markup_text(failure));
    failures += static_cast<int>(!failure.empty());
    cases += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="pinch batch" tests="{}" failures="{}">
{}</testsuite></testsuites>
)",
                     verdicts.size(), failures, cases);
}

}  // namespace pinch
