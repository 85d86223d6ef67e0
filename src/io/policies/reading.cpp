#include <filesystem>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "io/policies/alpha.hpp"
#include "io/policies/appl.hpp"
#include "io/policies/graph.hpp"
#include "io/policies/json.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policies/scanner.hpp"

namespace pinch {
namespace {

/// The path with one suffix for the other, also before `.gz`; empty if it has another suffix.
std::string with_suffix(std::string path, std::string_view from, std::string_view to) {
  const std::size_t end = path.size() - (path.ends_with(".gz") ? 3 : 0);
  if (!std::string_view(path).substr(0, end).ends_with(from)) return "";
  return path.replace(end - from.size(), from.size(), to);
}

/// Runs `attach` if the sibling exists. The file that the user named can do without it, so whatever
/// is wrong with it only earns a warning.
bool use_sibling(const std::string& sibling, PolicyFile& file,
                 const std::function<std::optional<std::string>(const Source&)>& attach) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(sibling, unreadable)) return false;
  std::optional<std::string> fault;
  try {
    fault = attach(read_source(sibling));
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    fault = message.substr(0, message.find('\n'));
    if (const auto at = fault->find(": error: "); at != std::string::npos) fault->erase(at, 7);
  }
  if (fault) file.warnings.push_back(fmt::format("ignoring {}: {}", sibling, *fault));
  return !fault;
}

PolicyFile read_from_alpha(const Source& source, const Model& model) {
  PolicyFile file{.policy = read_alpha(source, model)};
  use_sibling(with_suffix(source.name(), ".alpha", ".pg"), file, [&](const Source& graph) {
    return attach_graph(file.policy, read_graph(graph, model), model);
  });
  return file;
}

PolicyFile read_from_graph(const Source& source, const Model& model) {
  Policy graph = read_graph(source, model);
  PolicyFile file;
  file.from_graph = true;
  const auto attach = [&](const Source& vectors) {
    file.policy = read_alpha(vectors, model);
    return attach_graph(file.policy, graph, model);
  };
  if (!use_sibling(with_suffix(source.name(), ".pg", ".alpha"), file, attach)) {
    evaluate_graph(graph, model);
    file.policy = std::move(graph);
  }
  return file;
}

}  // namespace

PolicyFormat policy_format_of(const Source& source) {
  Scanner scanner(source);
  if (!scanner.skip_to_word()) source.fail(0, "the file is empty, so it holds no policy");
  const std::string_view first = scanner.word();
  if (first.starts_with('<')) return PolicyFormat::kAppl;
  if (first.starts_with('{')) return PolicyFormat::kJson;
  if (first[0] < '0' || first[0] > '9') {
    source.fail(source.offset_of(first),
                "this is not a policy: expected an .alpha, .pg, APPL .policy or Pinch .json file");
  }
  if (!with_suffix(source.name(), ".alpha", ".pg").empty()) return PolicyFormat::kAlpha;
  return scanner.word().empty() ? PolicyFormat::kAlpha : PolicyFormat::kGraph;
}

PolicyFile read_policy_file(const Source& source, const Model& model) {
  switch (policy_format_of(source)) {
    case PolicyFormat::kAlpha:
      return read_from_alpha(source, model);
    case PolicyFormat::kGraph:
      return read_from_graph(source, model);
    case PolicyFormat::kAppl:
      return {.policy = read_appl(source, model)};
    case PolicyFormat::kJson:
      break;
  }
  return read_json(source, model);
}

PolicyFile read_policy_file(const std::string& path, const Model& model) {
  return read_policy_file(read_source(path), model);
}

Policy read_policy(const std::string& path, const Model& model) {
  return read_policy_file(path, model).policy;
}

}  // namespace pinch
