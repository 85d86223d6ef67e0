#pragma once

#include <string>
#include <string_view>

#include "io/reports/section.hpp"

namespace pinch {

/// One HTML page that needs no other file, and runs no script.
class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title);

  void section(const Section& section);
  void preformatted(std::string_view text);
  void table(const Table& table);
  /// A long table, which opens at a click on its caption.
  void folded_table(Table table);
  /// Takes the text of an SVG file.
  void picture(std::string_view svg);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace pinch
