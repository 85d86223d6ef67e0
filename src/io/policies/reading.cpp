#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "io/policies/alpha.hpp"
#include "io/policies/appl.hpp"
#include "io/policies/graph.hpp"
#include "io/policies/json.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

/// The path with one suffix for the other, also before `.gz`; empty if it has another suffix.
std::string with_suffix(std::string path, std::string_view from, std::string_view to) {
  const std::size_t end = path.size() - (path.ends_with(".gz") ? 3 : 0);
  if (!std::string_view(path).substr(0, end).ends_with(from)) return "";
  return path.replace(end - from.size(), from.size(), to);
}

/// One file of an `.alpha` and `.pg` pair.
PolicyFile read_half(const Source& source, bool is_graph, const Model& model) {
  PolicyFile file{.policy = is_graph ? read_graph(source, model) : read_alpha(source, model),
                  .from_graph = is_graph,
                  .criterion = read_criterion_comment(source)};
  if (file.policy.finite) file.criterion.horizon = file.policy.stages.size();
  return file;
}

void require_pair(const PolicyFile& vectors, const PolicyFile& graph) {
  if (const auto fault = why_no_pair(vectors.policy, graph.policy)) throw InputError(*fault);
  const auto& [horizon, discount] = vectors.criterion;
  if ((horizon && horizon != graph.criterion.horizon) ||
      (discount && graph.criterion.discount && discount != graph.criterion.discount)) {
    throw InputError("it was solved for another horizon or discount");
  }
}

/// The other half, if it is there and belongs to the file. What is wrong with it earns a warning.
std::optional<PolicyFile> read_sibling(const std::string& path, PolicyFile& file,
                                       const Model& model) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  try {
    PolicyFile sibling = read_half(read_source(path), !file.from_graph, model);
    require_pair(file.from_graph ? sibling : file, file.from_graph ? file : sibling);
    return sibling;
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    std::string fault(message.substr(0, message.find('\n')));
    if (const auto at = fault.find(": error: "); at != std::string::npos) fault.erase(at, 7);
    file.warnings.push_back(fmt::format("ignoring {}: {}", path, fault));
    return std::nullopt;
  }
}

/// The later vectors of an unrolled graph are worked out at the discount that they were solved for.
bool attach_as_solved(PolicyFile& file, Policy graph, const Model& model) {
  const double discount = file.criterion.discount.value_or(model.discount());
  if (!graph.finite || discount == model.discount()) {
    return attach_graph(file.policy, std::move(graph), model);
  }
  ModelData as_solved = model.data();
  as_solved.discount = discount;
  return attach_graph(file.policy, std::move(graph), Model(std::move(as_solved)));
}

PolicyFile read_pair(const Source& source, bool is_graph, const Model& model, PolicyUse use) {
  PolicyFile file = read_half(source, is_graph, model);
  std::optional<PolicyFile> sibling;
  if (use != PolicyUse::kInspectAlone) {
    sibling = read_sibling(is_graph ? with_suffix(source.name(), ".pg", ".alpha")
                                    : with_suffix(source.name(), ".alpha", ".pg"),
                           file, model);
  }
  if (!sibling) {
    if (is_graph) evaluate_graph(file.policy, model);
    return file;
  }
  if (is_graph) std::swap(file.policy, sibling->policy);
  if (!file.criterion.discount) file.criterion.discount = sibling->criterion.discount;
  const std::size_t steps = sibling->policy.stages.size();
  if (attach_as_solved(file, std::move(sibling->policy), model)) return file;

  const std::string fault = fmt::format(
      "{} is for {}, which would not earn its vectors at discount {}, so it was solved with "
      "another discount or with terminal values",
      source.name(), counted(steps, "step"), file.criterion.discount.value_or(model.discount()));
  if (use != PolicyUse::kInspect) {
    throw InputError(fault + "; set that discount, or write the policy as JSON and play that");
  }
  file.warnings.push_back(fault);
  return file;
}

PolicyFile read_any_format(const Source& source, const Model& model, PolicyUse use) {
  const PolicyFormat format = policy_format_of(source);
  if (format == PolicyFormat::kAppl) return read_appl(source, model);
  if (format == PolicyFormat::kJson) return read_json(source, model);
  return read_pair(source, format == PolicyFormat::kGraph, model, use);
}

}  // namespace

PolicyFormat policy_format_of(const Source& source) {
  Scanner scanner(source);
  if (!scanner.skip_to_word()) source.fail(0, "the file is empty, so it holds no policy");
  const std::string_view first = scanner.word();
  if (first.starts_with('<')) return PolicyFormat::kAppl;
  if (first.starts_with('{')) {
    Scanner inside(source, source.text().substr(source.offset_of(first) + 1));
    if (!inside.skip_to_word() || !inside.word().starts_with("policyType")) {
      return PolicyFormat::kJson;
    }
    source.fail(source.offset_of(first),
                "this is a policy in ZMDP's format, which Pinch does not read; it reads .alpha, "
                ".pg, APPL .policy and its own .json files");
  }
  if (first[0] < '0' || first[0] > '9') {
    source.fail(source.offset_of(first),
                "this is not a policy: expected an .alpha, .pg, APPL .policy or Pinch .json file");
  }
  if (!with_suffix(source.name(), ".alpha", ".pg").empty()) return PolicyFormat::kAlpha;
  return scanner.word().empty() ? PolicyFormat::kAlpha : PolicyFormat::kGraph;
}

PolicyFile read_policy_file(const Source& source, const Model& model, PolicyUse use) {
  PolicyFile file = read_any_format(source, model, use);
  const auto& [horizon, discount] = file.criterion;
  if (horizon == Index{1}) file.policy.finite = true;  // Its first decision is all there is.
  const bool plays = use == PolicyUse::kPlay || use == PolicyUse::kPlayAtChosenDiscount;
  if (plays && horizon && !file.policy.finite) {
    file.warnings.insert(
        file.warnings.begin(),
        fmt::format("{} holds only the first decision of a policy for {} steps; play the .pg or "
                    ".json file that was written with it",
                    source.name(), *horizon));
    throw InputError(joined(file.warnings, "; "));
  }
  if (discount && discount != model.discount() && use != PolicyUse::kInspectAlone) {
    const std::string fault =
        fmt::format("{} was made for discount {}, but the discount here is {}", source.name(),
                    *discount, model.discount());
    if (use == PolicyUse::kPlay) throw DiscountError(fault);
    file.warnings.push_back(fault);
  }
  return file;
}

PolicyFile read_policy_file(const std::string& path, const Model& model, PolicyUse use) {
  return read_policy_file(read_source(path), model, use);
}

Policy read_policy(const std::string& path, const Model& model) {
  return read_policy_file(path, model).policy;
}

}  // namespace pinch
