#include "pinch/workflow/hashes.hpp"

#include <array>
#include <fstream>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pinch::app {
namespace {

class Hasher {
 public:
  Hasher() { XXH64_reset(&state_, 0); }

  void add_bytes(const void* bytes, std::size_t count) { XXH64_update(&state_, bytes, count); }
  std::string digits() const { return fmt::format("{:016x}", XXH64_digest(&state_)); }

 private:
  XXH64_state_t state_{};
};

}  // namespace

std::string text_hash(std::string_view text) {
  Hasher hasher;
  hasher.add_bytes(text.data(), text.size());
  return hasher.digits();
}

std::string file_hash(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return "";
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> chunk;
  Hasher hasher;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    hasher.add_bytes(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  return hasher.digits();
}

}  // namespace pinch::app
