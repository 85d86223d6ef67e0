#pragma once

#include <string>

#include "pinch/model_file.hpp"

namespace pinch::test {

inline ModelData parsed(const std::string& text) { return parse_model(text, "m").model.data(); }

/// The message that refuses a text, or "accepted".
inline std::string refusal(const std::string& text) {
  try {
    parse_model(text, "m");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// Throws if there is nothing to replace.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline std::string replaced_everywhere(std::string text, const std::string& from,
                                       const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// One edit to a valid file, the position that its refusal starts with, and words that it holds.
struct Fault {
  std::string from;
  std::string to;
  std::string position;
  std::string cause;
};

/// Says how the refusal falls short, if it does.
inline std::string shortfall(const std::string& valid, const Fault& fault) {
  const std::string message = refusal(replaced(valid, fault.from, fault.to));
  const bool right = message.starts_with("m:" + fault.position + ":") &&
                     holds(message.substr(0, message.find('\n')), fault.cause);
  return right ? "" : fault.to + " gave: " + message;
}

}  // namespace pinch::test
