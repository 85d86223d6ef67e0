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

}  // namespace pinch
