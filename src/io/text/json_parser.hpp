// Parses JSON with simdjson, and keeps where each value stands in the text.
//
// Lists of numbers make up nearly all of a large policy, and a tree of them would take ten times
// their memory. So a list that does not open with an object stays text until it is asked for.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/json_field.hpp"

namespace pinch {

struct JsonValue {
  enum class Kind { kNull, kBoolean, kNumber, kString, kObject, kList, kUnreadList };

  Kind kind = Kind::kNull;
  std::string_view place;  ///< Where it starts in the source; all of an unread list.
  std::string key;         ///< Its name in an object.
  double number = 0;
  std::string text;
  std::vector<JsonValue> children;
};

/// Throws a `LocatedError` for broken JSON, and for a list of another shape than the one asked for.
class JsonParser {
 public:
  explicit JsonParser(const Source& source);
  ~JsonParser();

  const Source& source() const { return *source_; }

  JsonValue root();

  /// Each takes the text of a list, as a view into the source.
  std::vector<JsonValue> items(std::string_view list);
  std::vector<double> numbers(std::string_view list);
  std::vector<JsonNumber> tuples(std::string_view list, std::size_t width, std::string_view shape);

 private:
  class Pass;

  const Source* source_;
  std::unique_ptr<Pass> lists_;
};

}  // namespace pinch
