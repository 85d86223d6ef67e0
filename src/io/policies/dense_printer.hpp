#pragma once

#include <optional>
#include <string>

#include "io/text/printing.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Prints the vectors of a stage state by state, each value in fixed notation and followed by one
/// space, filling in the states outside a vector's block.
class DensePrinter {
 public:
  DensePrinter(const Stage& stage, const Blocks& blocks, std::optional<int> decimals = {});

  /// The values for the states from `begin` up to `end`; `append_outside` has none of its own.
  void append(std::string& out, const Node& node, Index begin, Index end) const;
  void append_outside(std::string& out, std::size_t states) const;

  /// About how many bytes `values` values take, of which `inside` lie in their vectors' blocks.
  std::size_t bytes(std::size_t values, std::size_t inside) const;

 private:
  const Blocks* blocks_;
  std::optional<int> decimals_;
  std::size_t outside_width_ = 0;
  std::string outside_run_;
};

/// The number of values that the stage's vectors hold.
std::size_t stored_values(const Stage& stage);

}  // namespace pinch
