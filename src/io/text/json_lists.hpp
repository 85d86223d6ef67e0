// The lists of numbers that make up nearly all of a large JSON policy. The JSON library would take
// ten times the time and memory for them, so they are read straight from the text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text/json_field.hpp"

namespace pinch {

inline constexpr const char* kListOffset = "list at";

/// The text with `{kListOffset: N}` in place of each list of numbers, however nested, that has the
/// key "values" or "links". N is where the list opens in the text.
std::string without_long_lists(const Source& source);

/// Both read the list that opens at an offset, and throw a `LocatedError` if it has another shape.
std::vector<double> scan_numbers(const Source& source, std::size_t offset);
/// For a list of lists of `width` numbers, such as `shape` shows. They come end to end.
std::vector<JsonNumber> scan_tuples(const Source& source, std::size_t offset, std::size_t width,
                                    std::string_view shape);

}  // namespace pinch
