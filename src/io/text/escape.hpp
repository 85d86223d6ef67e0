// Keeps users' text as text in the formats that we write.
#pragma once

#include <string>
#include <string_view>

namespace pinch {

/// Quotes text where CSV needs it, and keeps a spreadsheet from taking it for a formula.
std::string csv_cell(std::string text);

/// For HTML and XML, between tags or in a quoted attribute.
std::string markup_text(std::string_view text);

/// For a quoted Graphviz label.
std::string dot_text(std::string_view text);

/// For running text in LaTeX, also at the start of a table's row.
std::string latex_text(std::string_view text);

/// A C string literal, with its quotes, that holds these very bytes.
std::string c_string(std::string_view text);

/// For a name in C or of a file: each run of bytes but ASCII letters and digits is one underscore.
std::string identifier(std::string_view name);

}  // namespace pinch
