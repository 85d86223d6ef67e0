// Where `convert` and `generate` put their result, and in what format.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/command.hpp"
#include "io/text/atomic_file.hpp"
#include "pinch/model_file.hpp"

namespace pinch::app {

struct Destination {
  std::string path = "-";  ///< Standard output.
  std::string to;          ///< A format; by default the path's suffix names it.

  /// The two options. `--to` takes these formats, which are named as their suffixes are.
  std::vector<Argument> arguments(std::string path_names, std::vector<std::string> formats);

  /// Throws an `InputError` unless it is among those declared; standard output takes the first.
  std::string format() const;
  ModelFormat model_format() const;

  std::string file() const { return path == "-" ? "/dev/stdout" : path; }

  /// Replaces the file only once `produce` has returned.
  void write(const std::function<void(const Drain&)>& produce) const;
  /// Also prints the writer's notes.
  void write(const Model& model) const;

 private:
  std::vector<std::string> formats_;
};

}  // namespace pinch::app
