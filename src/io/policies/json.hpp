// Our own policy file, which holds all of a policy. docs/policy-files.md defines it.
#pragma once

#include <array>
#include <string>

#include "io/policies/policy_file.hpp"
#include "io/text/atomic_file.hpp"
#include "io/text/source.hpp"
#include "pinch/policy.hpp"

namespace pinch {

inline constexpr std::string_view kJsonFormat = "pinch-policy";
inline constexpr int kJsonVersion = 1;
/// The kinds of `LookaheadValues`, in order.
inline constexpr std::array<std::string_view, 3> kLookaheadWords{"sawtooth", "grid", "one-step"};
/// By `Recall::Kind`.
inline constexpr std::array<std::string_view, 5> kRecallWords{"window", "bits", "belief", "suffix",
                                                              "predictive"};

inline Index largest_size(Recall::Kind kind) {
  return kind == Recall::kBits ? Recall::kMostBits : Recall::kLargestSize;
}

std::size_t json_bytes(const Policy& policy);

void write_json(AtomicFile& file, const Policy& policy, const Model& model,
                const std::string& model_name);

PolicyFile read_json(const Source& source, const Model& model);

}  // namespace pinch
