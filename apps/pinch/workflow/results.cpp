#include "pinch/workflow/results.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/words.hpp"

namespace pinch::app {

std::filesystem::path result_file(const std::string& path) {
  return std::filesystem::is_directory(path) ? path + "/summary.json" : path;
}

Policy load_values(const Source& source, const Model& model, bool model_is_real) {
  return load_policy(source, model, model_is_real ? PolicyUse::kInspect : PolicyUse::kInspectAlone)
      .policy;
}

std::string describe(const std::vector<JobVerdict>& verdicts) {
  std::string text;
  std::size_t agreeing = 0;
  for (const JobVerdict& verdict : verdicts) {
    const std::string name =
        verdict.model.empty() ? "" : fmt::format("{} by {}: ", verdict.model, verdict.method);
    if (verdict.failure) text += printable(name + *verdict.failure) + '\n';
    agreeing += static_cast<std::size_t>(!verdict.failure);
  }
  return text + fmt::format("{} of {} as expected\n", agreeing, counted(verdicts.size(), "result"));
}

int exit_status(const std::vector<JobVerdict>& verdicts) {
  const auto passed = [](const JobVerdict& verdict) { return !verdict.failure; };
  return std::ranges::all_of(verdicts, passed) ? kSuccess : kCheckFailed;
}

}  // namespace pinch::app
