#include "io/policies/dense_printer.hpp"

#include <algorithm>

namespace pinch {
namespace {

constexpr std::size_t kRunLength = 256;

}  // namespace

DensePrinter::DensePrinter(const Stage& stage, const Blocks& blocks, std::optional<int> decimals)
    : blocks_(&blocks), decimals_(decimals) {
  std::string outside;
  append_fixed(outside, stage.outside, decimals);
  outside += ' ';
  outside_width_ = outside.size();
  for (std::size_t copy = 0; copy < kRunLength; ++copy) outside_run_ += outside;
}

void DensePrinter::append(std::string& out, const Node& node, Index begin, Index end) const {
  const std::span<const Index> states = blocks_->states(node.block);
  for (auto state = std::lower_bound(states.begin(), states.end(), begin);
       state != states.end() && *state < end; ++state) {
    append_outside(out, *state - begin);
    append_fixed(out, node.values[state - states.begin()], decimals_);
    out += ' ';
    begin = *state + 1;
  }
  append_outside(out, end - begin);
}

void DensePrinter::append_outside(std::string& out, std::size_t states) const {
  while (states > 0) {
    const std::size_t run = std::min(states, kRunLength);
    out.append(outside_run_.data(), run * outside_width_);
    states -= run;
  }
}

std::size_t DensePrinter::bytes(std::size_t values, std::size_t inside) const {
  return inside * (decimals_ ? *decimals_ + 5 : kBytesPerValue) +
         (values - inside) * outside_width_;
}

std::size_t stored_values(const Stage& stage) {
  std::size_t values = 0;
  for (const Node& node : stage.nodes) values += node.values.size();
  return values;
}

}  // namespace pinch
