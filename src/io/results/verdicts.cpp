#include "io/results/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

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
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = "pinch batch";
  suite.append_attribute("tests") = verdicts.size();
  pugi::xml_attribute failures = suite.append_attribute("failures") = 0;
  for (const JobVerdict& verdict : verdicts) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = printable(verdict.method).c_str();
    test.append_attribute("name") = printable(verdict.model).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", verdict.seconds).c_str();
    if (verdict.failure.empty()) continue;
    test.append_child("failure").append_attribute("message") = printable(verdict.failure).c_str();
    failures = failures.as_int() + 1;
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace pinch
