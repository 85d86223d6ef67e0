// Output files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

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
  /// Also waits for the disk, so that a power failure leaves the old file or the new one, unless
  /// the process is so young that its work is about as quick to do again.
  void commit();
  /// Always waits for the disk.
  void commit_durably();

 private:
  void replace_target();

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< `path_` with links followed.
  std::filesystem::path temporary_;  ///< Empty if there is none.
  int descriptor_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view text);

/// Throws an `OutputError` if a file could not be written there. Changes nothing.
void require_writable(const std::filesystem::path& path);

/// Throws an `InputError` if an output is the same file as an input, as another output, or as the
/// one that standard output is redirected to, by whatever name or link. Empty paths, devices and
/// pipes are passed over. The input "-" is standard input, and an output may be `/dev/stdout`.
void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs);

}  // namespace pinch
