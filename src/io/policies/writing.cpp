#include <algorithm>

#include <fmt/format.h>

#include "controllers/repeated_controller.hpp"
#include "io/policies/alpha.hpp"
#include "io/policies/appl.hpp"
#include "io/policies/graph.hpp"
#include "io/policies/json.hpp"
#include "io/policies/policy_file.hpp"
#include "pinch/errors.hpp"

namespace pinch {

std::optional<PolicyFormat> policy_format(std::string_view name) {
  const auto* found = std::ranges::find(kPolicyFormatNames, name);
  if (found == kPolicyFormatNames.end()) return std::nullopt;
  return static_cast<PolicyFormat>(found - kPolicyFormatNames.begin());
}

std::filesystem::path policy_path(const std::string& prefix, PolicyFormat format) {
  return prefix + '.' + kPolicyFormatNames.at(static_cast<std::size_t>(format));
}

bool can_hold(PolicyFormat format, const Policy& policy) {
  if (std::holds_alternative<RepeatedController>(policy.form)) return true;
  if (!policy.has_vectors()) return format == PolicyFormat::kJson;
  return format != PolicyFormat::kGraph || is_controller(policy);
}

std::size_t estimated_bytes(const Policy& policy, const Model& model, PolicyFormat format) {
  switch (format) {
    case PolicyFormat::kAlpha:
      return alpha_bytes(policy.first_stage(), policy.blocks);
    case PolicyFormat::kGraph:
      return graph_bytes(policy, model);
    case PolicyFormat::kAppl:
      return appl_bytes(policy, model);
    case PolicyFormat::kJson:
      break;
  }
  return json_bytes(policy);
}

void write_policy(const std::filesystem::path& path, PolicyFormat format, const Policy& policy,
                  const Model& model, const std::string& model_name, bool discount_overridden) {
  if (!can_hold(format, policy)) {
    throw OutputError(
        fmt::format("cannot write {}: that format cannot hold this kind of policy", path.string()));
  }
  if (std::holds_alternative<RepeatedController>(policy.form) && format != PolicyFormat::kJson) {
    write_policy(path, format, in_stages(model, policy), model, model_name, discount_overridden);
    return;
  }
  AtomicFile file(path);
  switch (format) {
    case PolicyFormat::kAlpha:
      write_alpha(file, policy.first_stage(), policy.blocks);
      break;
    case PolicyFormat::kGraph:
      write_graph(file, policy, model);
      break;
    case PolicyFormat::kAppl:
      write_appl(file, policy, model, model_name, discount_overridden);
      break;
    case PolicyFormat::kJson:
      write_json(file, policy, model, model_name);
      break;
  }
  file.commit();
}

void write_stage_alpha(const std::filesystem::path& path, const Stage& stage, const Blocks& blocks,
                       std::optional<int> decimals) {
  AtomicFile file(path);
  write_alpha(file, stage, blocks, decimals);
  file.commit();
}

void write_stage_graph(const std::filesystem::path& path, const Stage& stage, const Model& model) {
  AtomicFile file(path);
  write_graph(file, stage, model);
  file.commit();
}

}  // namespace pinch
