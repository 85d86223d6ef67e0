#include "io/text/json_parser.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "io/text/words.hpp"

namespace pinch {
namespace {

namespace json = simdjson::ondemand;
using Kind = JsonValue::Kind;

/// No file of ours lies nearly so deep, and each level takes room on the stack.
constexpr int kDeepest = 200;

}  // namespace

/// Walks one part of the source at a time, in a copy with the padding that simdjson needs.
class JsonParser::Pass {
 public:
  explicit Pass(const Source& source) : source_(source) {}

  /// Calls `read` with the part's value.
  template <typename Read>
  void over(std::string_view part, const Read& read) {
    part_ = part;
    if (const simdjson::error_code error = start(part)) fail_to_start(error);
    try {
      read(json::value(document_.get_value()));
    } catch (const simdjson::simdjson_error& error) {
      const bool cut_short = error.error() == simdjson::INCOMPLETE_ARRAY_OR_OBJECT;
      source_.fail(cut_short ? end() : stopped_at().value_or(end()), cause(error.error()));
    }
    if (const auto rest = stopped_at()) source_.fail(*rest, "broken JSON: text follows its end");
  }

  JsonValue tree(json::value value, int depth) {
    const std::string_view token = in_source(value.raw_json_token());
    if (depth > kDeepest) fail(token, "broken JSON: it is nested too deeply");
    JsonValue node{.place = token};
    switch (json::json_type(value.type())) {
      case json::json_type::object:
        node.kind = Kind::kObject;
        for (json::field member : value.get_object()) {
          const std::string_view key = member.unescaped_key();
          node.children.push_back(tree(member.value(), depth + 1));
          node.children.back().key = key;
        }
        break;
      case json::json_type::array:
        // A token reaches up to the next one, and a NUL follows the source.
        node.kind = *(token.data() + token.size()) == '{' ? Kind::kList : Kind::kUnreadList;
        if (node.kind == Kind::kList) {
          node.children = items(value, depth);
        } else {
          node.place = in_source(json::array(value.get_array()).raw_json());
        }
        break;
      case json::json_type::string:
        node.kind = Kind::kString;
        node.text = std::string_view(value.get_string());
        break;
      case json::json_type::number:
        node.kind = Kind::kNumber;
        node.number = number(value);
        break;
      default:
        const std::string_view word = trimmed(token);
        if (word != "null" && word != "true" && word != "false") {
          fail(token, fmt::format("broken JSON: {} is no value", quote(word)));
        }
        node.kind = word == "null" ? Kind::kNull : Kind::kBoolean;
    }
    return node;
  }

  std::vector<JsonValue> items(json::value list, int depth) {
    std::vector<JsonValue> children;
    for (json::value item : list.get_array()) children.push_back(tree(item, depth + 1));
    return children;
  }

  double number(json::value value) const {
    double number = 0;
    if (value.get(number) != simdjson::SUCCESS) source_.fail(offset(value), "expected a number");
    return number;
  }

  std::size_t offset(json::value value) const {
    return source_.offset_of(in_source(value.raw_json_token()));
  }

 private:
  simdjson::error_code start(std::string_view text) {
    padded_.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    return parser_.iterate(padded_.data(), text.size(), padded_.size()).get(document_);
  }

  /// A bad string comes with no position. None spans lines, so its line fails on its own too.
  [[noreturn]] void fail_to_start(simdjson::error_code error) {
    for (const std::string_view line : split(part_, "\n")) {
      const simdjson::error_code own = trimmed(line).empty() ? simdjson::SUCCESS : start(line);
      if (own != simdjson::SUCCESS) fail(line, cause(own));
    }
    fail(part_, cause(error));
  }

  static std::string cause(simdjson::error_code error) {
    const bool structure = error == simdjson::TAPE_ERROR;
    return fmt::format("broken JSON: {}",
                       structure ? "a comma, colon, bracket or quote is missing or out of place"
                                 : simdjson::error_message(error));
  }

  /// The offset of the first token that is not yet read, if there is one.
  std::optional<std::size_t> stopped_at() {
    const char* location = nullptr;
    if (document_.current_location().get(location) != simdjson::SUCCESS) return std::nullopt;
    return source_.offset_of(part_) + (location - padded_.data());
  }

  std::size_t end() const { return source_.offset_of(part_) + part_.size(); }

  std::string_view in_source(std::string_view copied) const {
    const auto at = static_cast<std::size_t>(copied.data() - padded_.data());
    return part_.substr(std::min(at, part_.size()), copied.size());
  }

  [[noreturn]] void fail(std::string_view where, std::string_view message) const {
    source_.fail(source_.offset_of(where), message);
  }

  const Source& source_;
  std::string_view part_;
  std::string padded_;
  json::parser parser_;
  json::document document_;
};

JsonParser::JsonParser(const Source& source)
    : source_(&source), lists_(std::make_unique<Pass>(source)) {}

JsonParser::~JsonParser() = default;

JsonValue JsonParser::root() {
  Pass whole(*source_);  // Its buffers are as large as the file, so they are not kept.
  JsonValue root;
  whole.over(source_->text(), [&](json::value value) { root = whole.tree(value, 0); });
  return root;
}

std::vector<JsonValue> JsonParser::items(std::string_view list) {
  std::vector<JsonValue> items;
  lists_->over(list, [&](json::value value) { items = lists_->items(value, 0); });
  return items;
}

std::vector<double> JsonParser::numbers(std::string_view list) {
  std::vector<double> numbers;
  lists_->over(list, [&](json::value value) {
    for (json::value item : value.get_array()) numbers.push_back(lists_->number(item));
  });
  numbers.shrink_to_fit();
  return numbers;
}

std::vector<JsonNumber> JsonParser::tuples(std::string_view list, std::size_t width,
                                           std::string_view shape) {
  std::vector<JsonNumber> numbers;
  lists_->over(list, [&](json::value value) {
    for (json::value tuple : value.get_array()) {
      const std::size_t start = lists_->offset(tuple);
      const std::size_t full = numbers.size() + width;
      if (json::array parts; tuple.get(parts) == simdjson::SUCCESS) {
        for (json::value part : parts) {
          numbers.push_back({source_, lists_->offset(part), lists_->number(part)});
        }
      }
      if (numbers.size() != full) source_->fail(start, fmt::format("expected {}", shape));
    }
  });
  return numbers;
}

}  // namespace pinch
