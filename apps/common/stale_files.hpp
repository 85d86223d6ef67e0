// An earlier run's file, which this run was to replace and did not, would pass for this run's.
#pragma once

#include <filesystem>
#include <vector>

#include <sys/stat.h>

namespace pinch::app {

/// Adds `.old` to the file's name, and says so. Leaves alone whatever a run could not replace.
void set_aside(const std::filesystem::path& path);

/// Notes outputs as a run finds them, for clients that open them whatever the exit status.
class StaleFiles {
 public:
  /// Watches none if one is also an input, since they belong together.
  void watch(const std::vector<std::filesystem::path>& outputs,
             const std::vector<std::filesystem::path>& inputs);

  void set_aside_unchanged() const;

 private:
  struct Found {
    std::filesystem::path path;
    struct stat status;
  };

  std::vector<Found> found_;
};

}  // namespace pinch::app
