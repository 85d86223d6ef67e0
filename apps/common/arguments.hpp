// Ways to declare an argument in one line, and the arguments that several commands take.
#pragma once

#include <iterator>
#include <utility>

#include "common/command.hpp"

namespace pinch::app {

inline Argument required(Argument argument) {
  argument.required = true;
  return argument;
}

inline Argument comma_separated(Argument argument) {
  argument.comma_separated = true;
  return argument;
}

inline Argument one_of(std::vector<std::string> choices, Argument argument) {
  argument.choices = std::move(choices);
  return argument;
}

inline std::vector<Argument> operator+(std::vector<Argument> first, std::vector<Argument> second) {
  std::move(second.begin(), second.end(), std::back_inserter(first));
  return first;
}

inline Argument model_argument(std::string& path) {
  return required(
      {"MODEL", &path, "A .pomdp, POMDPX or DRN file, plain or gzipped; - for standard input"});
}

inline Argument discount_argument(std::optional<double>& discount) {
  return {"--discount", &discount, "Replace the model's discount", "D", 0, 1};
}

inline Argument property_argument(std::string& property) {
  return {"--property", &property,
          R"(A DRN model's objective, such as 'Pmax=? [ F "goal" ]', or a .props file)", "TEXT"};
}

inline Argument form_argument(std::string& form) {
  return one_of(
      {"flat", "factored"},
      {"--form", &form, "Whether a POMDPX file is multiplied out (default: unless that is large)",
       "FORM"});
}

inline Argument threads_argument(std::int64_t& threads) {
  return {"--threads", &threads, "At most this many threads; 0 means one per core", "N", 0, 1e6};
}

inline Argument json_argument(bool& json) {
  return {"--json", &json, "Print the result as one JSON object"};
}

}  // namespace pinch::app
