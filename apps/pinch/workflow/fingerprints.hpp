// What identifies the inputs of a job. It is stored, and so must not depend on the machine.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinch/model.hpp"
#include "pinch/solving/solve_options.hpp"

namespace pinch::app {

std::string text_hash(std::string_view text);

/// Of the bytes. What is no regular file, such as a pipe, is not read and has no hash.
std::string file_hash(const std::filesystem::path& path);

/// Of the names and numbers, so that comments, layout and compression do not count.
std::string model_hash(const Model& model);

/// The options that bear on a result and are not at their defaults, with a file as its hash.
/// Threads bear on none, and nor does the memory limit of a run that it did not stop.
std::string options_text(SolveOptions options);

}  // namespace pinch::app
