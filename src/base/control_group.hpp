// The limits that a container or a scheduler such as Slurm sets, on our control group or on one
// above it. Both versions of control groups are read. `root` holds `proc` and `sys`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace pinch {

/// The bytes that can still be taken. Cached files do not count as used, since they give way.
std::optional<std::size_t> control_group_free_bytes(const std::filesystem::path& root = "/");

/// The CPU quota, rounded up to whole cores.
std::optional<int> control_group_cores(const std::filesystem::path& root = "/");

}  // namespace pinch
