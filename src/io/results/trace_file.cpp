#include "io/results/trace_file.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch {

namespace {

constexpr std::array<std::string_view, 4> kColumnsRead{"seconds", "lower", "upper", "gap"};

/// No cell of a trace holds a separator, even in quotes.
std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  for (std::size_t begin = 0, end = 0; end < line.size(); begin = end + 1) {
    end = std::min(line.find(separator, begin), line.size());
    const std::string_view cell = trimmed(line.substr(begin, end - begin));
    const bool quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
    cells.push_back(quoted ? cell.substr(1, cell.size() - 2) : cell);
  }
  return cells;
}

struct TraceHeader {
  explicit TraceHeader(const Source& source) {
    std::string_view line = trimmed(source.text().substr(0, 4096));
    line = line.substr(0, line.find_first_of("\r\n"));
    if (const std::size_t mark = line.find_first_of(",;\t"); mark < line.size()) {
      separator = line[mark];
    }
    const std::vector<std::string_view> names = cells_of(line, separator);
    width = names.size();
    std::ranges::transform(kColumnsRead, columns.begin(), [&](std::string_view wanted) {
      return std::ranges::find_if(names, [&](auto name) { return is_keyword(name, wanted); }) -
             names.begin();
    });
  }

  char separator = ',';
  std::size_t width;
  std::array<std::size_t, kColumnsRead.size()> columns;  ///< `width` for one that is missing.
};

}  // namespace

TraceFile::TraceFile(std::filesystem::path path, const Model& model)
    : path_(std::move(path)), model_(&model) {}

void TraceFile::open() {
  file_.open(path_);
  file_ << "seconds,iteration,lower,upper,gap,vectors,beliefs\n" << std::flush;
  if (!file_) close();
}

void TraceFile::add(const Progress& progress) {
  if (!file_.is_open()) open();
  const Bounds own = progress.bounds.in_own_units(*model_);
  file_ << fmt::format("{:.6f},{},{},{},{},{},{}\n", progress.seconds, progress.iteration,
                       exact_or(own.lower, ""), exact_or(own.upper, ""), exact_or(own.gap(), ""),
                       progress.vectors, progress.beliefs)
        << std::flush;
}

void TraceFile::close() {
  file_.close();
  if (!file_) throw OutputError(fmt::format("cannot write {}", path_.string()));
}

bool is_trace(const Source& source) {
  const TraceHeader header(source);
  return std::ranges::max(header.columns) < header.width;
}

Trace read_trace(const Source& source, std::string name) {
  const TraceHeader header(source);
  const std::vector<std::string_view> lines = split(trimmed(source.text()), "\r\n");
  Trace trace{std::move(name)};
  for (std::size_t line = 1; line < lines.size(); ++line) {
    std::vector<std::string_view> cells = cells_of(lines[line], header.separator);
    // A running solver may be in the middle of the last line.
    if (line + 1 == lines.size() && cells.size() < header.width) break;
    cells.resize(header.width);
    std::array<std::optional<double>, kColumnsRead.size()> numbers;
    std::ranges::transform(header.columns, numbers.begin(), [&](std::size_t column) {
      const std::string_view cell = cells[column];
      if (!cell.empty() && !to_number(cell)) {
        source.fail(source.offset_of(cell), why_not_a_number(cell));
      }
      return to_number(cell);
    });
    const auto& [seconds, lower, upper, gap] = numbers;
    if (seconds && lower) trace.lower.push_back({*seconds, *lower});
    if (seconds && upper) trace.upper.push_back({*seconds, *upper});
    if (seconds && gap) trace.gap.push_back({*seconds, *gap});
  }
  return trace;
}

}  // namespace pinch
