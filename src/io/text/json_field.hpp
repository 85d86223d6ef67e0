// Typed access to a JSON file, with errors that point at the value at fault.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/source.hpp"
#include "pinch/sparse.hpp"

namespace pinch {

class JsonParser;
struct JsonValue;

/// Quoted and escaped, with a replacement character for each byte that is not UTF-8.
std::string json_string(const std::string& text);

/// One of a field's `tuples`, with the same checks as a field.
struct JsonNumber {
  const Source* source;
  std::size_t offset;
  double value;

  double number() const { return value; }
  Index index(std::size_t limit, std::string_view what) const;
  [[noreturn]] void fail(std::string_view message) const { source->fail(offset, message); }
};

/// A value in a `JsonDocument`, which must outlive it. Whatever does not suit is a `LocatedError`.
class JsonField {
 public:
  JsonField(JsonParser& parser, JsonValue& value) : parser_(&parser), value_(&value) {}

  bool has(const char* key) const;
  bool is_null() const;
  bool is_list() const;

  JsonField operator[](const char* key) const;
  std::vector<JsonField> items() const;
  /// `shape` shows what is expected, such as "[observation, node]".
  std::vector<JsonField> items(std::size_t count, std::string_view shape) const;

  const std::string& text() const;
  double number() const;
  /// These two are far quicker than `items`, and keep nothing.
  std::vector<double> numbers() const;
  /// The numbers of a list of lists, each of this width, end to end.
  std::vector<JsonNumber> tuples(std::size_t width, std::string_view shape) const;
  /// The values of an object, of which there must be one.
  std::vector<double> member_numbers() const;
  /// A whole number below the limit; `what` is such as "an action".
  Index index(std::size_t limit, std::string_view what) const;

  [[noreturn]] void fail(std::string_view message) const;

 private:
  JsonParser* parser_;
  JsonValue* value_;
};

/// It parses lists as they are asked for, so only one thread may read it at a time.
class JsonDocument {
 public:
  /// The source must outlive it.
  explicit JsonDocument(const Source& source);

  JsonField root() const { return {*parser_, *root_}; }

 private:
  std::shared_ptr<JsonParser> parser_;
  std::shared_ptr<JsonValue> root_;
};

}  // namespace pinch
