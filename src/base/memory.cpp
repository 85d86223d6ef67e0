#include "base/memory.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <limits>
#include <mutex>
#include <string>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/control_group.hpp"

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

std::size_t control_group_bytes() {
  const std::optional<std::size_t> free = control_group_free_bytes();
  return free ? *free + resident_bytes() : kUnlimited;
}

/// What `ulimit -v` and `ulimit -d` allow.
std::size_t address_space_bytes() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

// A new-handler can reach nothing but a global.
struct {
  std::mutex mutex;
  void* start = MAP_FAILED;
  std::size_t bytes = 0;
  std::atomic<bool> spent = false;
} reserve;

void release_reserve() {
  const std::lock_guard lock(reserve.mutex);
  if (reserve.start != MAP_FAILED) munmap(reserve.start, reserve.bytes);
  reserve.start = MAP_FAILED;
}

void spend_reserve() {
  release_reserve();
  reserve.spent = true;
  std::set_new_handler(nullptr);  // The next failure throws.
}

void take_reserve() {
  const std::lock_guard lock(reserve.mutex);
  if (reserve.start != MAP_FAILED) return;
  reserve.start = mmap(nullptr, reserve.bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserve.start != MAP_FAILED) reserve.spent = false;
  std::set_new_handler(spend_reserve);
}

}  // namespace

std::size_t resident_bytes() {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * page_bytes();
}

std::size_t usable_bytes() {
  // Stacks, allocator arenas and spare capacity take addresses without being resident.
  return std::min({available_bytes(), control_group_bytes(), address_space_bytes() / 2}) / 10 * 8;
}

std::size_t spare_bytes() {
  const std::size_t held = resident_bytes() / 10 * 8;
  return std::max(usable_bytes(), held) - held;
}

std::size_t allowed_bytes(std::optional<double> megabytes) {
  if (!megabytes) return usable_bytes();
  const double bytes = std::min(*megabytes * (1 << 20), 0x1p62);
  return std::min(static_cast<std::size_t>(bytes), control_group_bytes());
}

void release_free_memory() {
  malloc_trim(0);
  if (reserve.spent) take_reserve();
}

std::size_t working_bytes(std::size_t limit) {
  constexpr std::size_t kForWriting = 3 << 20;
  return reserve.spent ? 0 : limit - std::min(limit, kForWriting + limit / 50);
}

MemoryReserve::MemoryReserve() : earlier_handler_(std::get_new_handler()) {
  constexpr std::size_t kWithoutLimit = std::size_t{256} << 20;
  const std::size_t limit = address_space_bytes();
  reserve.bytes = limit == kUnlimited ? kWithoutLimit : limit / 5;
  if (limit != kUnlimited) {
    // Each thread's arena takes 64 MB of addresses, and a thread that gets none crawls.
    constexpr std::size_t kBytesPerArena = std::size_t{512} << 20;
    mallopt(M_ARENA_MAX,
            static_cast<int>(std::clamp<std::size_t>(limit / kBytesPerArena, 1, 1024)));
  }
  take_reserve();
}

MemoryReserve::~MemoryReserve() {
  std::set_new_handler(earlier_handler_);
  release_reserve();
  reserve.spent = false;
}

}  // namespace pinch
