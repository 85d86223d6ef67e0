#include "pinch/workflow/results.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "common/program.hpp"
#include "io/text/words.hpp"

namespace pinch::app {

Source read_result(const std::string& path) {
  return read_source(std::filesystem::is_directory(path) ? path + "/summary.json" : path);
}

std::string describe(const std::vector<JobVerdict>& verdicts) {
  std::string text;
  std::size_t agreeing = 0;
  for (const auto& [model, method, failure, seconds] : verdicts) {
    const std::string name = model.empty() ? "" : fmt::format("{} by {}: ", model, method);
    if (!failure.empty()) text += printable(name + failure) + '\n';
    agreeing += static_cast<std::size_t>(failure.empty());
  }
  return text + fmt::format("{} of {} as expected\n", agreeing, counted(verdicts.size(), "result"));
}

int exit_status(const std::vector<JobVerdict>& verdicts) {
  const auto passed = [](const JobVerdict& verdict) { return verdict.failure.empty(); };
  return std::ranges::all_of(verdicts, passed) ? kSuccess : kCheckFailed;
}

}  // namespace pinch::app
