#include "pinch/statistics.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

namespace pinch {

void Statistics::add(double value) {
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
  if (kept_.size() < kKeptValues) kept_.push_back(value);
}

double Statistics::deviation() const {
  return count_ < 2 ? NAN : std::sqrt(squares_ / static_cast<double>(count_ - 1));
}

double Statistics::standard_error() const { return deviation() / std::sqrt(count_); }

std::array<double, 2> Statistics::interval() const {
  if (count_ < 2) return {NAN, NAN};
  const boost::math::students_t student(static_cast<double>(count_ - 1));
  const double reach = boost::math::quantile(student, 0.975) * standard_error();
  return {mean_ - reach, mean_ + reach};
}

double Statistics::quantile(double share) const {
  std::vector<double> values = kept_;
  const double rank = std::ceil(share * static_cast<double>(values.size()) - 1e-9);
  const auto value = values.begin() + static_cast<std::ptrdiff_t>(std::max(rank, 1.0)) - 1;
  std::nth_element(values.begin(), value, values.end());
  return *value;
}

}  // namespace pinch
