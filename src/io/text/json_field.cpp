#include "io/text/json_field.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "io/text/json_lists.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

using Json = nlohmann::json;

/// Adds the keys and positions that lead to the target, last first. No field of ours lies deep.
bool find_path(const Json& value, const Json* target, int depth, std::vector<std::string>& path) {
  if (&value == target) return true;
  if (!value.is_structured() || depth == 0) return false;
  for (const auto& item : value.items()) {
    if (!find_path(item.value(), target, depth - 1, path)) continue;
    path.push_back(item.key());
    return true;
  }
  return false;
}

std::size_t skip_space(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(" \t\r\n", at), text.size());
}

/// Where the next key or value of the same list or object starts.
std::size_t skip_token(std::string_view text, std::size_t at) {
  int depth = 0;
  for (bool quoted = false; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth == 0 && (letter == ',' || letter == ':')) break;
  }
  return skip_space(text, at + 1);
}

/// The parser keeps no positions, so a fault is found again by following its path through the text.
std::size_t locate(std::string_view text, const Json& root, const Json* target) {
  constexpr int kDeepest = 12;
  std::vector<std::string> path;
  find_path(root, target, kDeepest, path);
  std::size_t at = skip_space(text, 0);
  for (; !path.empty() && at < text.size(); path.pop_back()) {
    const bool list = text[at] == '[';
    at = skip_space(text, at + 1);
    if (list) {
      for (auto left = std::stoul(path.back()); left > 0; --left) at = skip_token(text, at);
      continue;
    }
    while (at < text.size() && !text.substr(at).starts_with('"' + path.back() + '"')) {
      at = skip_token(text, skip_token(text, at));
    }
    at = skip_token(text, at);
  }
  return at;
}

/// Drops the parser's own code and position.
std::string cause(const Json::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find("] ") + 2);
  if (const std::size_t dash = text.find(" - "); dash != std::string_view::npos) {
    text.remove_prefix(dash + 3);
  }
  return "broken JSON: " +
         printable(text.substr(0, std::min<std::size_t>(text.find("; last"), 200)));
}

template <typename Field>
Index index_of(const Field& field, double number, std::size_t limit, std::string_view what) {
  const Index index = to_index(number);
  if (index >= limit) field.fail(fmt::format("expected {}, a whole number below {}", what, limit));
  return index;
}

}  // namespace

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool JsonField::has(const char* key) const { return value_->contains(key); }
bool JsonField::is_null() const { return value_->is_null(); }
bool JsonField::is_list() const { return value_->is_array(); }

JsonField JsonField::operator[](const char* key) const {
  if (!has(key)) fail(fmt::format("expected an object with \"{}\"", key));
  return {*source_, *root_, value_->at(key)};
}

std::vector<JsonField> JsonField::items() const {
  if (!is_list()) fail("expected a list");
  std::vector<JsonField> items;
  items.reserve(value_->size());
  for (const Json& item : *value_) items.emplace_back(*source_, *root_, item);
  return items;
}

std::vector<JsonField> JsonField::items(std::size_t count, std::string_view shape) const {
  if (!is_list() || value_->size() != count) fail(fmt::format("expected {}", shape));
  return items();
}

const std::string& JsonField::text() const {
  if (!value_->is_string()) fail("expected a string");
  return value_->get_ref<const std::string&>();
}

double JsonField::number() const {
  if (!value_->is_number()) fail("expected a number");
  return value_->get<double>();
}

std::vector<double> JsonField::numbers() const {
  if (has(kListOffset)) return scan_numbers(*source_, offset());
  std::vector<double> numbers;
  numbers.reserve(value_->size());
  for (const JsonField& item : items()) numbers.push_back(item.number());
  return numbers;
}

std::vector<JsonNumber> JsonField::tuples(std::size_t width, std::string_view shape) const {
  return scan_tuples(*source_, offset(), width, shape);
}

std::vector<double> JsonField::member_numbers() const {
  if (!value_->is_object() || value_->empty()) fail("expected an object of numbers");
  std::vector<double> numbers;
  numbers.reserve(value_->size());
  for (const Json& item : *value_) numbers.push_back(JsonField(*source_, *root_, item).number());
  return numbers;
}

Index JsonField::index(std::size_t limit, std::string_view what) const {
  return index_of(*this, value_->is_number() ? number() : -1, limit, what);
}

void JsonField::fail(std::string_view message) const { source_->fail(offset(), message); }

std::size_t JsonField::offset() const {
  if (!has(kListOffset)) return locate(source_->text(), *root_, value_);
  return (*this)[kListOffset].index(source_->text().size(), "an offset");
}

Index JsonNumber::index(std::size_t limit, std::string_view what) const {
  return index_of(*this, value, limit, what);
}

JsonDocument::JsonDocument(const Source& source) : source_(&source) {
  const std::string_view text = source.text();
  try {
    Json root = Json::parse(without_long_lists(source), nullptr, false);
    // Only the whole text gives a fault its true position.
    root_ = std::make_shared<Json>(root.is_discarded() ? Json::parse(text) : std::move(root));
  } catch (const Json::parse_error& error) {
    source.fail(error.byte - 1, cause(error));
  } catch (const Json::exception& error) {
    source.fail(0, cause(error));
  }
}

}  // namespace pinch
