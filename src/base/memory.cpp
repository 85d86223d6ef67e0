#include "base/memory.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace pinch {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t available_bytes() {
  std::ifstream file("/proc/meminfo");
  for (std::string word; file >> word;) {
    if (std::size_t kilobytes = 0; word == "MemAvailable:" && file >> kilobytes) {
      return kilobytes * 1024 + resident_bytes();
    }
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

std::size_t limit_in(const std::string& path) {
  std::size_t bytes = 0;
  return std::ifstream(path) >> bytes ? bytes : kUnlimited;
}

/// Containers and schedulers such as Slurm set their limit on our group or on one above it.
std::size_t control_group_bytes() {
  std::size_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* file = unified ? "/memory.max" : "/memory.limit_in_bytes";
    for (std::string group = root + line.substr(line.rfind(':') + 1); group.size() >= root.size();
         group.erase(group.rfind('/'))) {
      least = std::min(least, limit_in(group + file));
    }
  }
  return least;
}

std::size_t address_space_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  // Stacks, allocator arenas and spare capacity take addresses without being resident.
  return limit.rlim_cur == RLIM_INFINITY ? kUnlimited : limit.rlim_cur / 2;
}

}  // namespace

std::size_t resident_bytes() {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * page_bytes();
}

std::size_t usable_bytes() {
  return std::min({available_bytes(), control_group_bytes(), address_space_bytes()}) / 10 * 8;
}

void release_free_memory() { malloc_trim(0); }

std::size_t working_bytes(std::size_t limit) {
  constexpr std::size_t kForWriting = 3 << 20;
  return limit - std::min(limit, kForWriting + limit / 50);
}

}  // namespace pinch
