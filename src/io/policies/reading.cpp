#include <algorithm>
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

bool is_file(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable);
}

bool same_vectors(const Policy& left, const Policy& right) {
  const Stage& ours = left.first_stage();
  const Stage& theirs = right.first_stage();
  return std::ranges::equal(ours.nodes, theirs.nodes, [&](const Node& our, const Node& their) {
    return our.action == their.action &&
           std::ranges::all_of(left.blocks.states(our.block), [&](Index state) {
             return value_at(our, state, left.blocks, ours.outside) ==
                    value_at(their, state, right.blocks, theirs.outside);
           });
  });
}

/// An `.alpha` file has no place for a horizon or a discount, but a JSON copy of it has.
Criterion criterion_of_copy(const std::string& path, const Policy& vectors, const Model& model) {
  if (!is_file(path)) return {};
  try {
    PolicyFile copy = read_json(read_source(path), model);
    if (!same_vectors(vectors, copy.policy)) return {};
    if (copy.policy.finite) copy.criterion.horizon = copy.policy.stages.size();
    return copy.criterion;
  } catch (const InputError&) {
    return {};  // Such as the output of `solve --json`.
  }
}

Policy read_half(const Source& source, bool is_graph, const Model& model) {
  return is_graph ? read_graph(source, model) : read_alpha(source, model);
}

/// The other half, if it is there and belongs to the file. What is wrong with it earns a warning.
std::optional<Policy> read_sibling(const std::string& path, PolicyFile& file, const Model& model) {
  if (!is_file(path)) return std::nullopt;
  try {
    Policy sibling = read_half(read_source(path), !file.from_graph, model);
    const auto fault =
        file.from_graph ? why_no_pair(sibling, file.policy) : why_no_pair(file.policy, sibling);
    if (fault) throw InputError(*fault);
    return sibling;
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    std::string fault(message.substr(0, message.find('\n')));
    if (const auto at = fault.find(": error: "); at != std::string::npos) fault.erase(at, 7);
    file.warnings.push_back(fmt::format("ignoring {}: {}", path, fault));
    return std::nullopt;
  }
}

void refuse_or_warn(PolicyFile& file, PolicyUse use, const std::string& discount_fault) {
  if (use == PolicyUse::kPlay) throw DiscountError(discount_fault);
  file.warnings.push_back(discount_fault);
}

PolicyFile read_pair(const Source& source, bool is_graph, const Model& model, PolicyUse use) {
  PolicyFile file{.policy = read_half(source, is_graph, model), .from_graph = is_graph};
  const auto beside = [&](std::string_view suffix) {
    if (use == PolicyUse::kInspectAlone) return std::string();
    return with_suffix(source.name(), is_graph ? ".pg" : ".alpha", suffix);
  };
  std::optional<Policy> sibling = read_sibling(beside(is_graph ? ".alpha" : ".pg"), file, model);
  if (sibling) {
    if (is_graph) std::swap(file.policy, *sibling);
    if (const auto fault = attach_graph(file.policy, std::move(*sibling), model)) {
      refuse_or_warn(file, use, fmt::format("{} {}", source.name(), *fault));
    }
  } else if (is_graph && model.has_forbidden_actions()) {
    throw InputError(
        "with forbidden actions a .pg file does not tell which node to start in; keep its .alpha "
        "beside it");
  } else if (is_graph) {
    evaluate_graph(file.policy, model);
  } else {
    file.criterion = criterion_of_copy(beside(".json"), file.policy, model);
  }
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
    refuse_or_warn(file, use,
                   fmt::format("{} was made for discount {}, but the discount here is {}",
                               source.name(), *discount, model.discount()));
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
