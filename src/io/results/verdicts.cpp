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

std::string disagreement(const JobResult& expected, const JobResult& actual,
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
       {std::pair("lower", &JobResult::lower), {"upper", &JobResult::upper}}) {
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

std::vector<JobVerdict> compare_summaries(const BatchSummary& expected, const BatchSummary& actual,
                                          std::optional<double> tolerance) {
  // A single solve has no name, and is compared whatever its method.
  const auto key = [](const JobResult& result) {
    return std::pair(result.model, result.model.empty() ? "" : result.method);
  };
  std::map<std::pair<std::string, std::string>, std::pair<const JobResult*, const JobResult*>>
      pairs;
  for (const JobResult& result : expected.results) pairs[key(result)].first = &result;
  for (const JobResult& result : actual.results) pairs[key(result)].second = &result;

  std::vector<JobVerdict> verdicts;
  for (const auto& [name, results] : pairs) {
    const auto [wanted, got] = results;
    JobVerdict verdict{name.first, name.second, "it is expected, but was not run"};
    if (got != nullptr) {
      verdict.failure =
          wanted == nullptr ? "it has no expected result" : disagreement(*wanted, *got, tolerance);
      verdict.seconds = got->seconds.value_or(0);
    }
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

std::string junit_report(const std::vector<JobVerdict>& verdicts) {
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
