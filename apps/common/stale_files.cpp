#include "common/stale_files.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "common/program.hpp"

namespace pinch::app {
namespace {

namespace fs = std::filesystem;

bool is_among(const fs::path& path, const std::vector<fs::path>& others) {
  std::error_code missing;
  return std::ranges::any_of(
      others, [&](const fs::path& other) { return fs::equivalent(path, other, missing); });
}

}  // namespace

void set_aside(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || ::access(path.c_str(), W_OK) != 0 ||
      is_among(path, {"/dev/stdin", "/dev/stdout", "/dev/stderr"})) {
    return;
  }
  const std::string aside = path.string() + ".old";
  fs::rename(path, aside, error);
  warn(fmt::format("{} is from an earlier run{}", path.string(),
                   error ? "" : ", so it is now " + aside));
}

void StaleFiles::watch(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  if (std::ranges::any_of(inputs,
                          [&](const fs::path& input) { return is_among(input, outputs); })) {
    return;
  }
  for (const fs::path& output : outputs) {
    if (struct stat status{}; ::stat(output.c_str(), &status) == 0)
      found_.push_back({output, status});
  }
}

void StaleFiles::set_aside_unchanged() const {
  for (const auto& [path, before] : found_) {
    // Times can be coarse, but a file that is replaced also gets another inode.
    if (struct stat now{}; ::stat(path.c_str(), &now) == 0 && now.st_ino == before.st_ino &&
                           now.st_mtime == before.st_mtime) {
      set_aside(path);
    }
  }
}

}  // namespace pinch::app
