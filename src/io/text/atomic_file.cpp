#include "io/text/atomic_file.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

namespace fs = std::filesystem;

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

/// The descriptor of standard output or error, if the path leads to the same file; otherwise -1.
int standard_stream(const fs::path& path) {
  struct stat named {};
  if (::stat(path.c_str(), &named) != 0) return -1;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat opened {};
    if (::fstat(stream, &opened) == 0 && opened.st_dev == named.st_dev &&
        opened.st_ino == named.st_ino) {
      return stream;
    }
  }
  return -1;
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  // Replacing or reopening a file that the shell opened would lose what else is written to it.
  if (const int stream = standard_stream(path_); stream >= 0) {
    std::fflush(nullptr);
    descriptor_ = ::dup(stream);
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

}  // namespace pinch
