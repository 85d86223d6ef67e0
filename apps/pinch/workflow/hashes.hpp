// Hashes that are stored, and so must not depend on the machine or the standard library.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pinch::app {

std::string text_hash(std::string_view text);

/// Of the bytes. What is no regular file, such as a pipe, is not read and has no hash.
std::string file_hash(const std::filesystem::path& path);

}  // namespace pinch::app
