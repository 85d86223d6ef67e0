// Child processes, declared without including Boost.Process, which is slow to compile.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace pinch::app {

/// Does some work in a copy of this process, which is quicker to start than a new program. The copy
/// prints no messages, and is killed when this object or this process ends.
class ChildProcess {
 public:
  /// This process must not have started threads. Throws a `std::system_error`.
  explicit ChildProcess(const std::function<void()>& work);
  ~ChildProcess();

  bool running();
  /// Sends SIGTERM, once.
  void interrupt();
  /// The name of the signal that ended it, if one did.
  std::optional<std::string> fatal_signal() const;

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
  bool interrupted_ = false;
};

/// What a command prints when it is fed this file; nothing if it is not installed, or fails.
std::optional<std::string> output_of(const std::string& command,
                                     const std::filesystem::path& input);

}  // namespace pinch::app
