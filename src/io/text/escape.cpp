#include "io/text/escape.hpp"

#include <algorithm>
#include <utility>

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

std::string latex_text(std::string_view text) {
  static constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"\\", "\\textbackslash{}"},
      {"~", "\\textasciitilde{}"},
      {"^", "\\textasciicircum{}"},
      {"<", "\\textless{}"},
      {">", "\\textgreater{}"},
      {"|", "\\textbar{}"},
      {"{", "\\{"},
      {"}", "\\}"},
      {"$", "\\$"},
      {"&", "\\&"},
      {"#", "\\#"},
      {"%", "\\%"},
      {"_", "\\_"},
      {"[", "{[}"},
      {"*", "{*}"},
      {"\"", "\\texttt{\\char34}"},
      {"`", "{`}"},
      {"±", "$\\pm$"},
      {"–", "--"}};
  const std::string shown = printable(text);
  std::string escaped;
  for (std::string_view rest = shown; !rest.empty();) {
    const auto* known = std::ranges::find_if(
        kSpellings, [&](const auto& spelling) { return rest.starts_with(spelling.first); });
    const bool special = known != std::end(kSpellings);
    escaped += special ? known->second : rest.substr(0, 1);
    if (rest.starts_with("--")) escaped += "{}";  // Two hyphens would join into a dash.
    rest.remove_prefix(special ? known->first.size() : 1);
  }
  return escaped;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    // Question marks could start a trigraph.
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal +=
        plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return literal + '"';
}

std::string identifier(std::string_view name) {
  std::string word;
  for (const char byte : name) {
    if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
        (byte >= '0' && byte <= '9')) {
      word += byte;
    } else if (!word.ends_with('_')) {
      word += '_';
    }
  }
  return word;
}

}  // namespace pinch
