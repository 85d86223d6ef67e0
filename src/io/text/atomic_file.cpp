#include "io/text/atomic_file.hpp"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <variant>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

namespace fs = std::filesystem;

const auto kStarted = std::chrono::steady_clock::now();

[[noreturn]] void fail(const fs::path& path, int error = errno) {
  throw OutputError(
      fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

/// What is at the path now; it must be nothing, or something that we may overwrite.
fs::file_status writable_status(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path.empty()) fail(path, ENOENT);
  if (!fs::status_known(status)) fail(path, error.value());
  if (fs::is_directory(status)) fail(path, EISDIR);
  if (fs::exists(status) && ::access(path.c_str(), W_OK) != 0) fail(path);
  return status;
}

/// The descriptor of standard output or error, if the path leads to the same file.
std::optional<int> standard_stream(const fs::path& path) {
  struct stat named {};
  if (::stat(path.c_str(), &named) != 0) return std::nullopt;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat opened {};
    if (::fstat(stream, &opened) == 0 && opened.st_dev == named.st_dev &&
        opened.st_ino == named.st_ino) {
      return stream;
    }
  }
  return std::nullopt;
}

/// A file's device and inode or, if it is yet to be made, its full name.
using FileIdentity = std::variant<std::pair<dev_t, ino_t>, std::string>;

/// None for what cannot be overwritten, such as a device or a pipe.
std::optional<FileIdentity> identify(const fs::path& path) {
  if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return std::pair(status.st_dev, status.st_ino);
  }
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(path, error), error);
  if (path.empty() || error) return std::nullopt;
  return full.string();
}

bool names_open_stream(const fs::path& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
         path.parent_path() == "/proc/self/fd";
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  // Replacing or reopening a file that the shell opened would lose what else is written to it.
  if (const std::optional<int> stream = standard_stream(path_)) {
    std::fflush(nullptr);
    descriptor_ = ::dup(*stream);
    if (descriptor_ < 0) fail(path_);
    return;
  }
  const fs::file_status status = writable_status(path_);
  if (fs::is_other(status)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(path_);
    return;
  }

  static std::atomic<unsigned> serial = 0;
  target_ = fs::exists(status) ? fs::canonical(path_) : path_;
  do {
    temporary_ = target_.parent_path() / fmt::format(".pinch-{}-{}.tmp", ::getpid(), serial++);
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0) fail(path_);
  std::error_code ignored;
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail(path_);
    if (written > 0) text.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  const bool young = std::chrono::steady_clock::now() - kStarted < std::chrono::seconds(1);
  young ? replace_target() : commit_durably();
}

void AtomicFile::commit_durably() {
  // EINVAL means that this kind of file has no disk to wait for.
  if (!temporary_.empty() && ::fsync(descriptor_) != 0 && errno != EINVAL) fail(path_);
  replace_target();
}

void AtomicFile::replace_target() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(path_);
  if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail(path_);
  temporary_.clear();
}

void write_file(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(text);
  file.commit();
}

void require_writable(const fs::path& path) {
  // Opening a pipe would wait for its reader, and closing it would then end the stream.
  if (!fs::is_other(writable_status(path))) const AtomicFile trial(path);
}

void require_distinct(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::map<FileIdentity, std::string> uses;
  for (const fs::path& input : inputs) {
    if (const auto file = identify(input == "-" ? "/dev/stdin" : input)) {
      uses.emplace(*file, input == "-" ? "standard input" : "the input " + input.string());
    }
  }
  for (const fs::path& output : outputs) {
    const std::optional<FileIdentity> file = identify(output);
    if (!file) continue;
    const bool is_stream = names_open_stream(output);
    const auto use = uses.find(*file);
    if (use != uses.end() || (!is_stream && standard_stream(output) == STDOUT_FILENO)) {
      throw InputError(
          fmt::format("will not write {}: it is the same file as {}; choose another name",
                      output.string(), use != uses.end() ? use->second : "standard output"));
    }
    if (!is_stream) uses.emplace(*file, "the output " + output.string());
  }
}

}  // namespace pinch
