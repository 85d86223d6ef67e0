// Reads a table as spreadsheets and programs save it, a row at a time, so its size does not matter.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/sparse.hpp"

struct gzFile_s;

namespace pinch {

/// Whatever is wrong is an `InputError`.
class CsvReader {
 public:
  /// Opens a plain or gzipped file, or standard input for "-", and reads up to its header: the
  /// first line that names all the `required` columns, between commas, semicolons or tabs. Names
  /// are given in lower case, and found in any. Messages call the file by its `name`.
  CsvReader(const std::string& path, std::string name, std::span<const std::string_view> required);

  const std::string& name() const { return name_; }
  char separator() const { return separator_; }

  /// The position of a column, or `kNone`.
  Index column(std::string_view name) const;

  /// Moves to the next row that is neither blank nor the header again, if there is one.
  bool next();

  std::size_t line() const { return line_; }
  /// Without its quotes and the space around it. It lasts until the next row.
  std::string_view operator[](Index column) const {
    return column < cells_.size() ? cells_[column].text : std::string_view();
  }

  /// Throws a `LocatedError` that points at a cell of this row.
  [[noreturn]] void fail(Index column, std::string_view message) const;

 private:
  struct Cell {
    std::string_view text;
    const char* begin;  ///< In the buffer.
  };

  enum class Parse { kRow, kOpenQuote, kTextAfterQuote };

  bool read_more();
  Parse parse_row(const char*& at, const char* end);
  bool read_row();
  void find_header(std::span<const std::string_view> required);
  bool has_cell(std::string_view name) const;

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t row_begin_ = 0;
  std::size_t row_end_ = 0;
  std::size_t lines_end_ = 0;  ///< Up to here the buffer holds whole lines.
  std::size_t line_ = 1;
  std::size_t next_line_ = 1;
  char separator_ = ',';
  std::vector<Cell> cells_;
  std::deque<std::string> unescaped_;  ///< The cells that had doubled quotes.
  std::vector<std::string> header_;
  std::size_t header_line_ = 0;
};

}  // namespace pinch
