#include "io/text/json_field.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/text/json_parser.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

using Kind = JsonValue::Kind;

template <typename Field>
Index index_of(const Field& field, std::optional<double> number, std::size_t limit,
               std::string_view what) {
  const Index index = to_index(number);
  if (index >= limit) field.fail(fmt::format("expected {}, a whole number below {}", what, limit));
  return index;
}

/// Of members with the same key, the last counts.
JsonValue* find_member(JsonValue& object, std::string_view key) {
  if (object.kind != Kind::kObject) return nullptr;
  const auto member =
      std::ranges::find(object.children.rbegin(), object.children.rend(), key, &JsonValue::key);
  return member == object.children.rend() ? nullptr : &*member;
}

}  // namespace

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool JsonField::has(const char* key) const { return find_member(*value_, key) != nullptr; }
bool JsonField::is_null() const { return value_->kind == Kind::kNull; }

bool JsonField::is_list() const {
  return value_->kind == Kind::kList || value_->kind == Kind::kUnreadList;
}

JsonField JsonField::operator[](const char* key) const {
  JsonValue* member = find_member(*value_, key);
  if (member == nullptr) fail(fmt::format("expected an object with \"{}\"", key));
  return {*parser_, *member};
}

std::vector<JsonField> JsonField::items() const {
  if (!is_list()) fail("expected a list");
  if (value_->children.empty()) value_->children = parser_->items(value_->place);
  std::vector<JsonField> items;
  items.reserve(value_->children.size());
  for (JsonValue& item : value_->children) items.emplace_back(*parser_, item);
  return items;
}

std::vector<JsonField> JsonField::items(std::size_t count, std::string_view shape) const {
  std::vector<JsonField> found = is_list() ? items() : std::vector<JsonField>();
  if (!is_list() || found.size() != count) fail(fmt::format("expected {}", shape));
  return found;
}

const std::string& JsonField::text() const {
  if (value_->kind != Kind::kString) fail("expected a string");
  return value_->text;
}

double JsonField::number() const {
  if (value_->kind != Kind::kNumber) fail("expected a number");
  return value_->number;
}

std::vector<double> JsonField::numbers() const {
  if (value_->kind != Kind::kUnreadList) fail("expected a list of numbers");
  return parser_->numbers(value_->place);
}

std::vector<JsonNumber> JsonField::tuples(std::size_t width, std::string_view shape) const {
  if (value_->kind != Kind::kUnreadList) fail(fmt::format("expected a list of {}", shape));
  return parser_->tuples(value_->place, width, shape);
}

std::vector<double> JsonField::member_numbers() const {
  if (value_->kind != Kind::kObject || value_->children.empty()) {
    fail("expected an object of numbers");
  }
  std::vector<double> numbers;
  numbers.reserve(value_->children.size());
  for (JsonValue& item : value_->children) numbers.push_back(JsonField(*parser_, item).number());
  return numbers;
}

Index JsonField::index(std::size_t limit, std::string_view what) const {
  const bool is_number = value_->kind == Kind::kNumber;
  return index_of(*this, is_number ? std::optional(value_->number) : std::nullopt, limit, what);
}

void JsonField::fail(std::string_view message) const {
  parser_->source().fail(parser_->source().offset_of(value_->place), message);
}

Index JsonNumber::index(std::size_t limit, std::string_view what) const {
  return index_of(*this, value, limit, what);
}

JsonDocument::JsonDocument(const Source& source)
    : parser_(std::make_shared<JsonParser>(source)),
      root_(std::make_shared<JsonValue>(parser_->root())) {}

}  // namespace pinch
