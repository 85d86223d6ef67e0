#include "pinch/solving/outputs.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <new>

#include <fmt/format.h>

#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/stale_files.hpp"
#include "controllers/controller_search.hpp"
#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestDefaultBytes = std::size_t{256} << 20;
constexpr const char* kTraceSuffix = ".trace.csv";

template <typename Item>
bool contains(const std::vector<Item>& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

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
  std::vector<std::string> names{"certificate", "none"};
  names.insert(names.begin(), kPolicyFormatNames.begin(), kPolicyFormatNames.end());
  return names;
}

SolveFiles::SolveFiles(const Model& model, const std::string& model_path, const std::string& prefix,
                       const SolveOptions& options)
    : model_(&model),
      model_name_(fs::path(model_path).filename()),
      prefix_(output_prefix(prefix, model_path)),
      by_default_(options.formats.empty()),
      discount_overridden_(options.discount.has_value()),
      has_terminal_values_(!options.terminal_values.empty()),
      formats_(named_formats(options.formats)),
      inputs_{model_path, options.terminal_values, options.beliefs},
      checkpoint_(prefix_ + ".certificate", model, discount_overridden_) {
  std::vector<fs::path> paths;
  paths.reserve(formats_.size());
  for (const PolicyFormat format : formats_) paths.push_back(policy_path(prefix_, format));
  if (!formats_.empty() || options.certify() || !prefix.empty()) {
    trace_.emplace(paths.emplace_back(prefix_ + kTraceSuffix), model);
  }
  // Only a better certificate may replace the one that is resumed.
  require_distinct(paths, {options.resume});
  if (options.certify()) paths.emplace_back(checkpoint_.path());
  require_distinct(paths, inputs_);
  std::ranges::for_each(paths, require_writable);
  inputs_.emplace_back(options.resume);
}

void SolveFiles::trace(const Progress& progress) {
  beliefs_ = progress.beliefs;
  if (!trace_ || (progress.iteration > 20 && progress.seconds < next_row_seconds_)) return;
  trace_->add(progress);
  next_row_seconds_ = progress.seconds + std::clamp(progress.seconds / 50, 1e-3, 1.0);
}

double SolveFiles::seconds_to_save(std::size_t vectors, std::size_t values) const {
  constexpr double kPerValue = 8e-8;   // To print it, and to wait for the disk.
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

std::vector<PolicyFormat> SolveFiles::formats_for(const Policy& policy) const {
  const bool repeats = std::holds_alternative<RepeatedController>(policy.form);
  if (repeats && by_default_) {
    note("one controller serves every step, which only JSON can say briefly");
    return {PolicyFormat::kJson};
  }
  std::vector<PolicyFormat> formats;
  bool needs_json = repeats && !formats_.empty();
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
  const auto lacks = [&](PolicyFormat format) { return !contains(formats, format); };
  if (policy.finite && !formats.empty() && lacks(PolicyFormat::kGraph) &&
      lacks(PolicyFormat::kJson)) {
    note("vectors alone hold only the first decision, so the whole policy is also written as JSON");
    needs_json = true;
  }
  // An unrolled graph is checked by what it earns, which leaves out terminal values.
  needs_json = needs_json || (policy.finite && !formats.empty() && has_terminal_values_);
  if (needs_json && lacks(PolicyFormat::kJson)) formats.push_back(PolicyFormat::kJson);
  return formats;
}

/// JSON that was not asked for could not be checked before solving, so it gives way instead.
std::string SolveFiles::path_for(PolicyFormat format) const {
  for (std::string prefix = prefix_; true; prefix += ".policy") {
    try {
      if (!contains(formats_, format)) require_distinct({policy_path(prefix, format)}, inputs_);
      return policy_path(prefix, format);
    } catch (const InputError&) {
      note(fmt::format("{} is in use, so the policy gets another name",
                       policy_path(prefix, format).string()));
    }
  }
}

std::vector<std::string> SolveFiles::save(const Result& result) {
  std::vector<std::string> written;
  std::vector<std::string> failures;
  const auto attempt = [&](const std::string& path, const std::function<void()>& write) {
    try {
      write();
      written.push_back(path);
    } catch (const OutputError& error) {
      failures.emplace_back(error.what());
    } catch (const std::bad_alloc&) {
      failures.push_back(fmt::format("cannot write {}: out of memory", path));
    }
  };

  const std::vector<PolicyFormat> formats = formats_for(result.policy);
  for (const PolicyFormat format : formats) {
    const std::string path = path_for(format);
    attempt(path, [&] {
      write_policy(path, format, result.policy, *model_, model_name_, discount_overridden_);
      log_step("wrote " + path);
    });
  }
  // A file whose write failed stays as it was, unless it would be read with a new partner.
  const auto is_new = [&](PolicyFormat format) {
    return contains(written, policy_path(prefix_, format).string());
  };
  for (const PolicyFormat format : formats_) {
    const bool mismatched = (format == PolicyFormat::kAlpha && is_new(PolicyFormat::kGraph)) ||
                            (format == PolicyFormat::kGraph && is_new(PolicyFormat::kAlpha));
    if (!is_new(format) && (mismatched || !contains(formats, format))) {
      set_aside(policy_path(prefix_, format));
    }
  }
  if (result.certificate) {
    attempt(checkpoint_.path(), [&] {
      if (checkpoint_.save(*result.certificate)) return;
      warn(fmt::format("{} stays as it was, since it proves a smaller gap", checkpoint_.path()));
    });
  }
  if (trace_) {
    attempt(prefix_ + kTraceSuffix, [&] {
      trace_->add(
          {result.iterations, result.bounds, node_count(result.policy), beliefs_, result.seconds});
      trace_->close();
      log_step("wrote " + prefix_ + kTraceSuffix);
    });
  }
  if (failures.empty()) return written;
  if (!written.empty()) failures.push_back("wrote " + joined(written));
  throw OutputError(joined(failures, "; "));
}

}  // namespace pinch::app
