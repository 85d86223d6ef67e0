#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinch {

/// One HTML page that needs no other file, and runs no script.
class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title);

  void heading(std::string_view text);
  void preformatted(std::string_view text);
  /// The first row is the header.
  void table(const std::vector<std::vector<std::string>>& rows);
  /// Takes the text of an SVG file.
  void picture(std::string_view svg);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace pinch
