#include "io/text/source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <new>
#include <utility>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include "io/text/limits.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr std::size_t kChunkBytes = 1 << 16;
constexpr std::string_view kGzipMark = "\x1F\x8B";

void require_at_most(std::size_t bytes, std::size_t limit, const std::string& name,
                     std::string_view verb) {
  if (bytes <= limit) return;
  throw InputError(
      fmt::format("{} {} more than the limit of {} MB", name, verb, limit / 1'000'000));
}

std::string read_bytes(const std::string& path, const std::string& name) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  if (!file) throw InputError(fmt::format("cannot open {}: {}", name, std::strerror(errno)));

  std::string bytes;
  std::error_code unknown_size;
  if (const auto size = std::filesystem::file_size(path, unknown_size); !unknown_size) {
    require_at_most(size, kMaxFileBytes, name, "holds");
    bytes.reserve(size);
  }
  std::array<char, kChunkBytes> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    require_at_most(bytes.size() + count, kMaxFileBytes, name, "holds");
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  }
  return bytes;
}

/// The size in a gzip file's last four bytes, or zero if no stream this short could unpack to it.
std::size_t declared_size(const std::string& packed) {
  constexpr std::size_t kBestRatio = 1032;
  if (packed.size() < 4) return 0;
  const std::size_t size = boost::endian::load_little_u32(
      reinterpret_cast<const unsigned char*>(packed.data() + packed.size() - 4));
  return size / kBestRatio <= packed.size() ? size : 0;
}

/// As gzip does, takes several members in a row, and the zeros that pad a file from tape or `dd`.
std::string unpack(const std::string& packed, const std::string& name) {
  constexpr int kGzipWindowBits = 16 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data())};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);

  std::string text;
  const std::size_t expected = declared_size(packed);
  require_at_most(expected, kMaxUnpackedBytes, name, "is cut short, or unpacks to");
  text.reserve(expected);
  std::array<char, kChunkBytes> chunk;
  for (std::string_view rest = packed; true;) {
    const std::size_t offered = std::min(rest.size(), kChunkBytes);
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = kChunkBytes;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError(
          fmt::format("cannot unpack {}: its gzip data is damaged or cut short", name));
    }
    rest.remove_prefix(offered - stream.avail_in);
    const std::size_t count = kChunkBytes - stream.avail_out;
    require_at_most(text.size() + count, kMaxUnpackedBytes, name, "unpacks to");
    text.append(chunk.data(), count);
    if (std::memchr(chunk.data(), 0, count) != nullptr) return text;  // It is refused as binary.
    if (status != Z_STREAM_END) continue;
    if (rest.find_first_not_of('\0') == std::string_view::npos) return text;
    inflateReset(&stream);
  }
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::size_t characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// Shows a line above a caret, cutting a long one down to the part near the caret.
std::string excerpt(std::string_view line, std::size_t caret) {
  constexpr std::size_t kContext = 60;
  std::size_t begin = caret - std::min(caret, kContext);
  std::size_t end = std::min(line.size(), begin + 2 * kContext);
  while (begin < caret && continues_character(line[begin])) ++begin;
  while (end > caret && end < line.size() && continues_character(line[end])) --end;
  const std::string before =
      (begin > 0 ? "..." : "") + printable(line.substr(begin, caret - begin));
  return fmt::format("  {}{}{}\n  {}^", before, printable(line.substr(caret, end - caret)),
                     end < line.size() ? "..." : "", std::string(characters(before), ' '));
}

}  // namespace

std::string Place::error(std::string_view message) const {
  return fmt::format("{}:{}:{}: error: {}{}{}", file, line, column, message,
                     excerpt.empty() ? "" : "\n", excerpt);
}

Source::Source(std::string text, std::string name)
    : text_(std::move(text)), name_(std::move(name)) {
  require_at_most(text_.size(), kMaxFileBytes, name_, "holds");
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    throw LocatedError(Place{name_}.error("the file is UTF-16 text; save it as UTF-8"));
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  if (const std::size_t nul = text_.find('\0'); nul != std::string::npos) {
    Place first = place(nul);
    first.excerpt.clear();
    throw LocatedError(first.error("the file holds binary data or UTF-16; it must be UTF-8 text"));
  }
}

Place Source::place(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  Place place{name_};
  std::size_t begin = 0;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) {
      ++place.line;
      begin = at + 1;
    }
  }
  const std::size_t end = std::min(text_.find_first_of("\r\n", offset), text_.size());
  const std::string_view line = text().substr(begin, end - begin);
  place.column = 1 + characters(line.substr(0, offset - begin));
  if (!line.empty()) place.excerpt = excerpt(line, offset - begin);
  return place;
}

void Source::fail(std::size_t offset, std::string_view message) const {
  throw LocatedError(place(offset).error(message));
}

Source read_source(const std::string& path) {
  std::string name = path == "-" ? "<stdin>" : path;
  std::string bytes = read_bytes(path, name);
  if (bytes.starts_with(kGzipMark)) bytes = unpack(bytes, name);
  return {std::move(bytes), std::move(name)};
}

void Diagnostics::error(std::size_t offset, std::string_view message) {
  if (errors_ == kMaxErrors) {
    throw LocatedError(
        fmt::format("{}\n{}: stopping after {} errors", report_, source_->name(), kMaxErrors));
  }
  if (errors_++ > 0) report_ += '\n';
  report_ += source_->place(offset).error(message);
}

void Diagnostics::fail(std::size_t offset, std::string_view message) {
  error(offset, message);
  throw LocatedError(report_);
}

void Diagnostics::warn(std::size_t offset, std::string_view message) {
  if (warnings_.size() == kMaxErrors) return;
  warnings_.push_back(
      fmt::format("{}:{}: {}", source_->name(), source_->place(offset).line, message));
}

void Diagnostics::throw_errors() const {
  if (failed()) throw LocatedError(report_);
}

}  // namespace pinch
