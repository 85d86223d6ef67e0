#include "io/results/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "io/text/words.hpp"

namespace pinch {
namespace {

using Failure = std::optional<std::string>;

// Shares of the expected value. None of the limits follows the gap that the actual run reached.
constexpr double kRounding = 1e-6;    // By how much two intervals may miss each other.
constexpr double kSameAnswer = 1e-5;  // How far the bounds of one answer may be apart.
constexpr double kDefaultGap = 1e-4;  // No default gap is wider.
constexpr double kOtherPath = 1e-2;   // How far a lone bound may stray when a search is cut short.
constexpr double kNoiseAtZero = 1e-12;  // A share of the least reward instead.

struct Changes {
  bool model = false;
  bool options = false;
};

/// A change of layout keeps the model's hash, and other rounding in the reader keeps the file's.
Changes changes_between(const JobInputs& before, const JobInputs& now) {
  const auto same = [&](std::string JobInputs::*hash) {
    return !(before.*hash).empty() && before.*hash == now.*hash;
  };
  return {.model = !same(&JobInputs::file_hash) && !same(&JobInputs::model_hash),
          .options = before.options != now.options};
}

std::string blame(const JobResult& expected, const JobResult& actual, Changes changes) {
  if (!expected.inputs || !actual.inputs) return "";
  const std::string options = fmt::format("the options changed from '{}' to '{}'",
                                          expected.inputs->options, actual.inputs->options);
  if (changes.model) return "; the model changed" + (changes.options ? ", and " + options : "");
  if (changes.options) return "; " + options;
  const bool ran_out = actual.status == "time_limit" || actual.status == "memory_limit";
  return ran_out ? "; the program changed, or this machine needs a higher limit"
                 : "; the program changed";
}

class BoundsCheck {
 public:
  BoundsCheck(const JobResult& expected, const JobResult& actual, bool same_inputs)
      : expected_(expected),
        actual_(actual),
        same_inputs_(same_inputs),
        least_reward_(expected.least_reward.value_or(actual.least_reward.value_or(0))) {}

  Failure run(std::optional<double> tolerance) const {
    for (const auto& [name, bound, outward] : {std::tuple("lower", &JobResult::lower, -1.0),
                                               std::tuple("upper", &JobResult::upper, 1.0)}) {
      const std::optional<double> wanted = expected_.*bound;
      const std::optional<double> got = actual_.*bound;
      std::string failure = fmt::format("expected {} bound {}, but got {}", name,
                                        exact_or(wanted, "none"), exact_or(got, "none"));
      if (wanted.has_value() != got.has_value()) return failure;
      if (!wanted || !got) continue;
      double allowed = tolerance.value_or(leeway(*wanted));
      // However slow the machine, both intervals hold the optimum, and so they must meet.
      const std::optional<double> gap = expected_.gap();
      if (!tolerance && gap && outward * (*got - *wanted) < 0) {
        const double far_end = *wanted - outward * *gap;
        allowed = std::min(same_inputs_ ? kInfinity : allowed, *gap + share(kRounding, far_end));
      }
      if (std::abs(*got - *wanted) > allowed) {
        return fmt::format("{} (tolerance {:.3g})", failure, allowed);
      }
    }
    return std::nullopt;
  }

 private:
  double share(double part, double value) const {
    return part * std::abs(value) + kNoiseAtZero * least_reward_;
  }

  /// How much looser than this expected bound the actual one may be.
  double leeway(double bound) const {
    if (!same_inputs_) return share(kSameAnswer, bound);
    const auto follows_machine = [](const JobResult& result) {
      return result.status != "converged" && result.status != "stalled" &&
             result.status != "iteration_limit";
    };
    const bool converged = expected_.status == "converged";
    if (!converged && (follows_machine(expected_) || follows_machine(actual_))) return kInfinity;
    const double target = expected_.target_gap.value_or(actual_.target_gap.value_or(0));
    const std::optional<double> gap = expected_.gap();
    if (!gap) return std::max(target, share(converged ? kSameAnswer : kOtherPath, bound));
    return std::max(*gap, target) + kDefaultGap * std::max(std::abs(bound), least_reward_);
  }

  const JobResult& expected_;
  const JobResult& actual_;
  bool same_inputs_;
  double least_reward_;
};

/// Only a changed model is held to this. In the same one, the same lower bound shows that another
/// action is as good, and which of two equal actions wins is up to the machine's rounding.
Failure other_answer(const JobResult& expected, const JobResult& actual) {
  for (const auto& [history, action] : expected.opening) {
    const auto played = actual.opening.find(history);
    if (played == actual.opening.end() || played->second == action) continue;
    return fmt::format("expected action '{}' {}, but got '{}'", action,
                       history.empty() ? "first" : fmt::format("after '{}'", history),
                       played->second);
  }
  if (expected.status == "converged" && actual.status == "converged") return std::nullopt;
  return "bounds that have not converged cannot show that the answer is the same";
}

std::string outcome(const JobResult& result) {
  return result.cause.empty() ? result.status : result.status + ": " + result.cause;
}

}  // namespace

JobVerdict judge(const JobResult& actual) {
  return {actual.model, actual.variant.label(), actual.solved() ? Failure() : outcome(actual),
          actual.completed(), actual.seconds.value_or(0)};
}

JobVerdict judge(const JobResult& expected, const JobResult& actual,
                 std::optional<double> tolerance) {
  JobVerdict verdict = judge(actual);
  if (!verdict.completed) return verdict;
  const Changes changes = expected.inputs && actual.inputs
                              ? changes_between(*expected.inputs, *actual.inputs)
                              : Changes{};
  Failure& failure = verdict.failure;
  if (expected.solved() && actual.solved()) {
    failure = BoundsCheck(expected, actual, !changes.model && !changes.options).run(tolerance);
    if (!failure && changes.model) failure = other_answer(expected, actual);
  } else {
    failure = expected.status == actual.status
                  ? Failure()
                  : fmt::format("expected {}, but got {}", expected.status, outcome(actual));
  }
  if (failure) *failure += blame(expected, actual, changes);
  return verdict;
}

std::vector<JobVerdict> compare_summaries(const BatchSummary& expected, const BatchSummary& actual,
                                          std::optional<double> tolerance) {
  // A single solve has no name, and is compared whatever its method.
  const auto key = [](const JobResult& result) {
    return std::pair(result.model, result.model.empty() ? "" : result.variant.label());
  };
  std::map<std::pair<std::string, std::string>, std::pair<const JobResult*, const JobResult*>>
      pairs;
  for (const JobResult& result : expected.results) pairs[key(result)].first = &result;
  for (const JobResult& result : actual.results) pairs[key(result)].second = &result;

  std::vector<JobVerdict> verdicts;
  for (const auto& [name, results] : pairs) {
    const auto [wanted, got] = results;
    if (got == nullptr) {
      verdicts.push_back({name.first, name.second, "it is expected, but was not run"});
    } else if (wanted == nullptr) {
      verdicts.push_back({name.first, name.second, "it has no expected result", got->completed()});
    } else {
      verdicts.push_back(judge(*wanted, *got, tolerance));
      verdicts.back().method = name.second;
    }
  }
  return verdicts;
}

std::string junit_report(const std::vector<JobVerdict>& verdicts) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = "pinch batch";
  suite.append_attribute("tests") = verdicts.size();
  pugi::xml_attribute failures = suite.append_attribute("failures") = 0;
  pugi::xml_attribute errors = suite.append_attribute("errors") = 0;
  for (const JobVerdict& verdict : verdicts) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = printable(verdict.method).c_str();
    test.append_attribute("name") = printable(verdict.model).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", verdict.seconds).c_str();
    if (!verdict.failure) continue;
    test.append_child(verdict.completed ? "failure" : "error").append_attribute("message") =
        printable(*verdict.failure).c_str();
    pugi::xml_attribute& count = verdict.completed ? failures : errors;
    count = count.as_int() + 1;
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace pinch
