#include "io/text/csv_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include "io/text/source.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

namespace x3 = boost::spirit::x3;

constexpr unsigned kChunkBytes = 1 << 18;
constexpr std::size_t kLongestRow = 4'000'000;
constexpr std::size_t kMostTitleLines = 100;

std::size_t count_line_ends(const char* at, const char* end) {
  std::size_t lines = 0;
  while (x3::parse(at, end, x3::seek[x3::eol])) ++lines;
  return lines;
}

}  // namespace

CsvReader::CsvReader(const std::string& path, std::string name,
                     std::span<const std::string_view> required)
    : name_(std::move(name)),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) throw InputError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
  gzbuffer(file_.get(), kChunkBytes / 2);
  read_more();
  if (buffer_.starts_with("PK\x03\x04")) {
    throw InputError(fmt::format("{} is a workbook or a ZIP archive; save it as CSV", name_));
  }
  // This refuses what is not text, and drops a byte-order mark.
  row_end_ = buffer_.size() - Source(buffer_, name_).text().size();
  find_header(required);
}

/// Drops the rows that are done with. Returns false at the end of the file.
bool CsvReader::read_more() {
  buffer_.erase(0, row_end_);
  row_begin_ = row_end_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + kChunkBytes);
  const int count = gzread(file_.get(), &buffer_[kept], kChunkBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status != Z_OK) {
    throw InputError(fmt::format(
        "cannot read {}: {}", name_,
        status == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged or cut short"));
  }
  buffer_.resize(kept + static_cast<std::size_t>(count));
  // A full chunk may end between the two bytes of a line end.
  lines_end_ =
      count < static_cast<int>(kChunkBytes)
          ? buffer_.size()
          : buffer_.find_last_of("\r\n", buffer_.size() - (buffer_.back() == '\r' ? 2 : 1)) + 1;
  return count > 0;
}

/// RFC 4180, with spaces allowed around a cell.
CsvReader::Parse CsvReader::parse_row(const char*& at, const char* end) {
  const auto spaces = *x3::lit(' ');
  const auto bare = *(x3::char_ - separator_ - '\r' - '\n');
  const auto quoted = '"' >> *((x3::char_ - '"') | R"("")") >> '"';
  cells_.clear();
  unescaped_.clear();
  do {
    x3::parse(at, end, spaces);
    const char* begin = at;
    cells_.push_back({{}, begin});
    if (at == end || *at != '"') {
      x3::parse(at, end, bare);
      cells_.back().text = trimmed({begin, at});
      continue;
    }
    if (!x3::parse(at, end, quoted)) return Parse::kOpenQuote;
    std::string_view text = trimmed({begin + 1, at - 1});
    if (text.find('"') != std::string_view::npos) {
      x3::parse(text.begin(), text.end(), *(-x3::lit('"') >> x3::char_), unescaped_.emplace_back());
      text = unescaped_.back();
    }
    cells_.back().text = text;
    x3::parse(at, end, spaces);
  } while (x3::parse(at, end, x3::lit(separator_)));
  return x3::parse(at, end, x3::eol | x3::eoi) ? Parse::kRow : Parse::kTextAfterQuote;
}

bool CsvReader::read_row() {
  line_ = next_line_;
  for (bool more = true;; more = read_more()) {
    row_begin_ = row_end_;
    const char* begin = buffer_.data() + row_begin_;
    const char* at = begin;
    const Parse parsed = parse_row(at, buffer_.data() + std::max(row_begin_, lines_end_));
    const auto last = static_cast<Index>(cells_.size() - 1);
    if (parsed == Parse::kTextAfterQuote) {
      fail(last, "text follows the quote that closes this cell; write a quote inside it twice");
    }
    if (parsed == Parse::kRow && at != begin) {
      row_end_ += static_cast<std::size_t>(at - begin);
      const bool plain = std::memchr(begin, '"', row_end_ - row_begin_) == nullptr;
      next_line_ += plain ? 1 : count_line_ends(begin, at);
      return true;
    }
    const bool too_long = buffer_.size() - row_begin_ > kLongestRow;
    if (parsed == Parse::kOpenQuote && (!more || too_long))
      fail(last, "this quote is never closed");
    if (too_long) fail(0, fmt::format("a row may have at most {} bytes", kLongestRow));
    if (!more) return false;
  }
}

bool CsvReader::has_cell(std::string_view name) const {
  return std::ranges::any_of(cells_, [&](const Cell& cell) { return is_keyword(cell.text, name); });
}

void CsvReader::find_header(std::span<const std::string_view> required) {
  const char* end = buffer_.data() + std::max(row_end_, lines_end_);
  std::vector<std::string_view> fewest(required.begin(), required.end());
  std::size_t likeliest_line = 1;
  const char* begin = buffer_.data() + row_end_;
  for (; begin != end && line_ <= kMostTitleLines; ++line_) {
    const char* line_end = begin;
    if (!x3::parse(line_end, end, x3::seek[x3::eol])) line_end = end;
    for (const char separator : {',', ';', '\t'}) {
      separator_ = separator;
      const char* at = begin;
      if (parse_row(at, line_end) != Parse::kRow) continue;
      std::vector<std::string_view> missing(required.begin(), required.end());
      std::erase_if(missing, [&](std::string_view name) { return has_cell(name); });
      if (missing.empty()) {
        for (const Cell& cell : cells_) header_.emplace_back(cell.text);
        row_end_ = static_cast<std::size_t>(at - buffer_.data());
        header_line_ = line_;
        next_line_ = line_ + 1;
        return;
      }
      if (missing.size() >= fewest.size()) continue;
      fewest = missing;
      likeliest_line = line_;
    }
    begin = line_end;
  }
  throw LocatedError(Place{name_, likeliest_line}.error(fmt::format(
      "there is no column {}; the header must name the columns {}, between commas, semicolons or "
      "tabs",
      joined(fewest, " or ", quote), joined(required))));
}

Index CsvReader::column(std::string_view name) const {
  const auto matches = [&](const std::string& title) { return is_keyword(title, name); };
  if (std::ranges::count_if(header_, matches) > 1) {
    throw LocatedError(
        Place{name_, header_line_}.error(fmt::format("two columns are called {}", quote(name))));
  }
  const auto found = std::ranges::find_if(header_, matches);
  return found == header_.end() ? kNone : static_cast<Index>(found - header_.begin());
}

bool CsvReader::next() {
  while (read_row()) {
    if (std::ranges::equal(cells_, header_, {}, &Cell::text)) continue;
    while (!cells_.empty() && cells_.back().text.empty()) cells_.pop_back();
    if (cells_.size() > header_.size()) {
      fail(static_cast<Index>(header_.size()),
           fmt::format("this row has {} cells and the header {}; put quotes around a cell that "
                       "holds the separator",
                       cells_.size(), header_.size()));
    }
    if (!cells_.empty()) return true;
  }
  return false;
}

void CsvReader::fail(Index column, std::string_view message) const {
  const char* row = buffer_.data() + row_begin_;
  const Cell& cell = cells_[std::min<std::size_t>(column, cells_.size() - 1)];
  const auto offset = static_cast<std::size_t>(cell.begin - row);
  std::string text(row, std::min(buffer_.size() - row_begin_, offset + 200));
  std::ranges::replace(text, '\0', '?');
  Place place = Source(std::move(text), name_).place(offset);
  place.line += line_ - 1;
  throw LocatedError(place.error(message));
}

}  // namespace pinch
