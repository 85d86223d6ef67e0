#include "base/control_group.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace pinch {
namespace {

namespace fs = std::filesystem;

struct ControlGroup {
  fs::path folder;
  bool version_2;
};

/// Our groups for this controller, and all those above them.
std::vector<ControlGroup> groups_of(const fs::path& root, const std::string& controller) {
  std::vector<ControlGroup> groups;
  std::ifstream file(root / "proc/self/cgroup");
  // Only the first two colons of a line separate fields; the path may hold more.
  for (std::string number, controllers, path; std::getline(file, number, ':') &&
                                              std::getline(file, controllers, ':') &&
                                              std::getline(file, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) {
      continue;
    }
    groups.push_back({root / "sys/fs/cgroup" / (version_2 ? "" : controller), version_2});
    for (const fs::path& part : fs::path(path).relative_path()) {
      groups.push_back({groups.back().folder / part, version_2});
    }
  }
  return groups;
}

std::size_t cached_bytes(const ControlGroup& group) {
  const std::string prefix = group.version_2 ? "" : "total_";
  std::ifstream file(group.folder / "memory.stat");
  std::size_t cached = 0;
  std::string name;
  for (std::size_t bytes = 0; file >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") cached += bytes;
  }
  return cached;
}

}  // namespace

std::optional<std::size_t> control_group_free_bytes(const fs::path& root) {
  constexpr std::size_t kNoLimit = std::size_t{1} << 62;  // Version 1 shows a number above this.
  std::optional<std::size_t> least;
  for (const ControlGroup& group : groups_of(root, "memory")) {
    std::size_t limit = 0;
    std::ifstream file(group.folder / (group.version_2 ? "memory.max" : "memory.limit_in_bytes"));
    if (!(file >> limit) || limit > kNoLimit) continue;
    std::size_t used = 0;
    std::ifstream(group.folder / (group.version_2 ? "memory.current" : "memory.usage_in_bytes")) >>
        used;
    used -= std::min(used, cached_bytes(group));
    least = std::min(least.value_or(limit), limit - std::min(limit, used));
  }
  return least;
}

std::optional<int> control_group_cores(const fs::path& root) {
  std::optional<int> least;
  for (const ControlGroup& group : groups_of(root, "cpu")) {
    double quota = 0;
    double period = 0;
    if (group.version_2) {
      std::ifstream(group.folder / "cpu.max") >> quota >> period;
    } else {
      std::ifstream(group.folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const auto cores = static_cast<int>(std::ceil(quota / period));
    least = std::min(least.value_or(cores), cores);
  }
  return least;
}

}  // namespace pinch
