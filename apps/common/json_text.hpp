#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace pinch::app {

template <typename Value>
nlohmann::ordered_json or_null(const std::optional<Value>& value) {
  return value ? nlohmann::ordered_json(*value) : nullptr;
}

/// What `--json` prints: one line unless indented, with a final newline. A name or path that is not
/// UTF-8 gets replacement characters, where the library would throw.
inline std::string json_text(const nlohmann::ordered_json& object, int indent = -1) {
  return object.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace pinch::app
