#include "kernels/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pinch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void add_products(double scale, const double* first, const double* second, std::span<double> out) {
  std::size_t at = 0;
  const auto add = [&](auto doubles) HWY_ATTR {
    for (; at + Lanes(doubles) <= out.size(); at += Lanes(doubles)) {
      StoreU(MulAdd(Mul(Set(doubles, scale), LoadU(doubles, first + at)),
                    LoadU(doubles, second + at), LoadU(doubles, &out[at])),
             doubles, &out[at]);
    }
  };
  add(hn::ScalableTag<double>());
  add(hn::CappedTag<double, 2>());
  add(hn::CappedTag<double, 1>());
}

}  // namespace
}  // namespace pinch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinch {

HWY_EXPORT(add_products);
void add_products(double scale, const double* first, const double* second, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(add_products)(scale, first, second, out);
}

}  // namespace pinch
#endif
