// Output files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace pinch {

/// Takes a long text in large pieces.
using Drain = std::function<void(std::string_view)>;

/// Writes to a temporary file beside the target, which `commit` then replaces; without `commit`
/// the target stays as it was. A device, a pipe or standard output is written directly. Failures
/// are `OutputError`s.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Unbuffered, so pass large pieces.
  void write(std::string_view text);
  Drain drain() {
    return [this](std::string_view text) { write(text); };
  }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;     ///< `path_` with links followed.
  std::filesystem::path temporary_;  ///< Empty if there is none.
  int descriptor_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view text);

/// Throws an `OutputError` if a file could not be written there. Changes nothing.
void require_writable(const std::filesystem::path& path);

}  // namespace pinch
