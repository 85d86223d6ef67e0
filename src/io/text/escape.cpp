#include "io/text/escape.hpp"

#include <fmt/format.h>

#include "io/text/words.hpp"

namespace pinch {

std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0 && !to_number(text)) text = '\'' + text;
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{letter});
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";  // Graphviz reads entities even in plain labels.
  }
  return escaped;
}

}  // namespace pinch
