// What the programs need of policy files, beyond the public interface.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/text/atomic_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy_file.hpp"

namespace pinch {

/// By `PolicyFormat`. Each is also its files' suffix.
inline constexpr std::array<const char*, 4> kPolicyFormatNames{"alpha", "pg", "policy", "json"};

std::optional<PolicyFormat> policy_format(std::string_view name);

/// The prefix with the format's suffix appended.
std::filesystem::path policy_path(const std::string& prefix, PolicyFormat format);

/// About how large the file would be; quick even for a large policy.
std::size_t estimated_bytes(const Policy& policy, const Model& model, PolicyFormat format);

/// One stage as an `.alpha` file, by default with the digits that read back as the same values.
void write_stage_alpha(const std::filesystem::path& path, const Stage& stage, const Blocks& blocks,
                       std::optional<int> decimals = {});

/// One stage as a `.pg` file, whose successors are rows of the stage that it links into.
void write_stage_graph(const std::filesystem::path& path, const Stage& stage, const Model& model);

/// Judges by content. Throws an `InputError` if the text is no policy.
PolicyFormat policy_format_of(const Source& source);

/// As for a path, where the text is already read.
PolicyFile read_policy_file(const Source& source, const Model& model,
                            PolicyUse use = PolicyUse::kPlay);

}  // namespace pinch
