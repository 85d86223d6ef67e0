#include "pinch/solving/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "common/load_model.hpp"
#include "common/program.hpp"
#include "controllers/controller_search.hpp"
#include "io/policies/certificate_file.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestDefaultBytes = std::size_t{256} << 20;
constexpr const char* kCertificateSuffix = ".certificate";
constexpr const char* kTraceSuffix = ".trace.csv";

}  // namespace

std::vector<PolicyFormat> named_formats(const std::vector<std::string>& names) {
  if (names.empty()) return {PolicyFormat::kAlpha, PolicyFormat::kGraph};
  std::vector<PolicyFormat> formats;
  for (const char* name : kPolicyFormatNames) {
    const std::optional<PolicyFormat> format = policy_format(name);
    if (format && std::ranges::count(names, name) > 0) formats.push_back(*format);
  }
  if (names.size() > 1 && std::ranges::find(names, "none") != names.end()) {
    throw InputError("--format none cannot stand beside other formats");
  }
  return formats;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names(kPolicyFormatNames.begin(), kPolicyFormatNames.end());
  names.insert(names.end(), {"certificate", "none"});
  return names;
}

Outputs::Outputs(const Model& model, const std::string& model_path, const std::string& prefix,
                 const SolveOptions& options)
    : model_(&model),
      model_name_(fs::path(model_path).filename()),
      prefix_(output_prefix(prefix, model_path)),
      by_default_(options.formats.empty()),
      discount_overridden_(options.discount.has_value()),
      formats_(named_formats(options.formats)) {
  for (const PolicyFormat format : formats_) require_writable(policy_path(prefix_, format));
  if (options.certify()) require_writable(prefix_ + kCertificateSuffix);
  if (formats_.empty() && !options.certify() && prefix.empty()) return;
  const std::string trace_path = prefix_ + kTraceSuffix;
  require_writable(trace_path);
  trace_.emplace(trace_path, model);
}

void Outputs::trace(const Progress& progress) {
  beliefs_ = progress.beliefs;
  if (!trace_ || (progress.iteration > 20 && progress.seconds < next_row_seconds_)) return;
  trace_->add(progress);
  next_row_seconds_ = progress.seconds + std::clamp(progress.seconds / 50, 1e-3, 1.0);
}

double Outputs::seconds_to_save(std::size_t vectors, std::size_t values) const {
  constexpr double kPerValue = 6e-8;
  constexpr double kPerFiller = 6e-9;  // Outside a block, or a link.
  const auto own = static_cast<double>(values);
  const double filler = static_cast<double>(vectors) * model_->states() - own;
  double seconds = 0;
  for (const PolicyFormat format : formats_) {
    if (format == PolicyFormat::kGraph || format == PolicyFormat::kJson) {
      seconds += 4 * kPerFiller * static_cast<double>(vectors) * model_->observations();
    }
    if (format != PolicyFormat::kGraph) seconds += kPerValue * own;
    const bool dense = format == PolicyFormat::kAlpha ||
                       (format == PolicyFormat::kAppl && model_->data().visible_values == 1);
    if (dense) {
      seconds += kPerFiller * (by_default_ ? std::min(filler, kLargestDefaultBytes / 4.0) : filler);
    }
  }
  return seconds;
}

std::vector<PolicyFormat> Outputs::formats_for(const Policy& policy) const {
  std::vector<PolicyFormat> formats;
  bool needs_json = false;
  for (const PolicyFormat format : formats_) {
    const std::string path = policy_path(prefix_, format);
    if (!can_hold(format, policy)) {
      if (!by_default_) warn(fmt::format("{} is not written: it cannot hold this policy", path));
    } else if (by_default_ && estimated_bytes(policy, *model_, format) > kLargestDefaultBytes) {
      note(fmt::format("{} would pass {} MB, so the policy is written as JSON", path,
                       kLargestDefaultBytes >> 20));
      return {PolicyFormat::kJson};
    } else {
      formats.push_back(format);
      continue;
    }
    // Without links, a single set of vectors is already the whole policy.
    needs_json = needs_json || format != PolicyFormat::kGraph || policy.finite || !by_default_;
  }
  const auto lacks = [&](PolicyFormat format) { return std::ranges::count(formats, format) == 0; };
  if (policy.stages.size() > 1 && !formats.empty() && lacks(PolicyFormat::kGraph) &&
      lacks(PolicyFormat::kJson)) {
    note("vectors alone hold only the first decision, so the whole policy is also written as JSON");
    needs_json = true;
  }
  if (needs_json && lacks(PolicyFormat::kJson)) formats.push_back(PolicyFormat::kJson);
  return formats;
}

std::string Outputs::save(const Certificate& certificate) const {
  std::string path = prefix_ + kCertificateSuffix;
  write_certificate(path, certificate, *model_, discount_overridden_);
  return path;
}

std::vector<std::string> Outputs::save(const Result& result) {
  const std::vector<PolicyFormat> formats = formats_for(result.policy);
  std::vector<std::string> paths;
  for (const PolicyFormat format : formats) {
    paths.push_back(policy_path(prefix_, format));
    write_policy(paths.back(), format, result.policy, *model_, model_name_, discount_overridden_);
  }
  // An earlier run's file, which this one was to replace, would pass for this one's.
  for (const PolicyFormat format : formats_) {
    std::error_code ignored;
    if (std::ranges::find(formats, format) == formats.end()) {
      fs::remove(policy_path(prefix_, format), ignored);
    }
  }
  if (result.certificate) paths.push_back(save(*result.certificate));
  if (trace_) {
    trace_->add(
        {result.iterations, result.bounds, node_count(result.policy), beliefs_, result.seconds});
    trace_->close();
    paths.push_back(prefix_ + kTraceSuffix);
  }
  return paths;
}

}  // namespace pinch::app
