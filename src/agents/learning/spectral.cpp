#include "agents/learning/spectral.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <Eigen/Eigenvalues>

#include "agents/learning/hankel_features.hpp"

namespace pinch {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// A direction is kept if its eigenvalue is this many times the largest that noise made.
constexpr double kClearOfNoise = 2;
/// A state may be this many times as long as the longest mean state of a class.
constexpr double kReach = 2;
/// Each step first moves the state towards the mean, by about the operators' error but no more than
/// this. That keeps it among the states that can occur, outside which errors grow.
constexpr double kMostShrinkage = 0.01;

std::size_t half_of(Index moment) { return moment / 1024 % 2; }

std::vector<double> to_list(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

/// Matrices have a column for each class, and operators multiply columns: so the cells of an
/// operator are the rows of the `PredictiveModel`'s.
class SpectralFit {
 public:
  SpectralFit(const Task& task, const Experience& experience)
      : task_(task), experience_(experience), features_(task, experience) {
    estimate_hankel();
  }

  /// Returns false if the experience shows no direction at all.
  bool choose_basis(Index largest_rank) {
    const Matrix cross = halves_[0].means * weights_.asDiagonal() * halves_[1].means.transpose();
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix((cross + cross.transpose()) / 2));
    const Vector& values = solver.eigenvalues();
    const double least = std::max(-kClearOfNoise * values(0), 1e-9 * values(values.size() - 1));
    const Eigen::Index rank =
        std::min<Eigen::Index>((values.array() > std::max(least, 0.0)).count(), largest_rank);
    strengths_ = values.tail(rank).reverse();
    const Matrix directions = solver.eigenvectors().rightCols(rank).rowwise().reverse().transpose();
    for (Half& half : halves_) half.means = directions * half.means;
    basis_ = directions * scales_.asDiagonal();
    return rank > 0;
  }

  PredictiveModel model() {
    const Matrix states = (halves_[0].means + halves_[1].means) / 2;
    const Vector normalizer = (states * weights_).cwiseQuotient(strengths_);
    const auto normalized = [&](const Vector& state) -> Vector {
      return state / state.dot(normalizer);
    };
    const Vector mean = normalized(states * weights_);
    PredictiveModel model;
    model.normalizer = to_list(normalizer);
    model.mean = to_list(mean);
    for (Eigen::Index column = 0; column < states.cols(); ++column) {
      if (weights_(column) > 0)
        model.reach = std::max(model.reach, kReach * states.col(column).norm());
    }

    const double shrinkage = std::min(kMostShrinkage, 1 / std::sqrt(strengths_.minCoeff()));
    Matrix before = shrinkage * mean * normalizer.transpose();
    before.diagonal().array() += 1 - shrinkage;
    before = strengths_.cwiseInverse().asDiagonal() * before;
    for (const auto& [pair, products] : successor_products()) {
      model.operators.push_back({pair.first, pair.second, to_list(products * before)});
    }
    const Matrix starts = start_sums();
    for (Index visible = 0; visible < task_.visible_values; ++visible) {
      const bool seen = starts.col(visible).dot(normalizer) > 0;
      model.starts.push_back(seen ? to_list(normalized(starts.col(visible))) : model.mean);
    }
    return model;
  }

 private:
  struct Half {
    Matrix means;   ///< Of each test's score; after `choose_basis`, of the state.
    Matrix counts;  ///< Of each action.
  };

  void estimate_hankel() {
    halves_.fill({Matrix::Zero(features_.tests(), features_.classes()),
                  Matrix::Zero(task_.actions, features_.classes())});
    Vector squares = Vector::Zero(features_.tests());
    for (const Index moment : features_.moments()) {
      Half& half = halves_.at(half_of(moment));
      const std::array<Index, 2> classes = classes_.emplace_back(features_.classes_of(moment));
      for (const Index column : classes) ++half.counts(experience_.action(moment), column);
      for (const auto& [test, score] : features_.scores(moment)) {
        squares(test) += score * score;
        for (const Index column : classes) half.means(test, column) += score;
      }
    }
    // Tests are scaled to equal noise, and a class counts only if both halves tried every action.
    const auto moments = static_cast<double>(features_.moments().size());
    scales_ = squares.unaryExpr([&](double sum) { return sum > 0 ? std::sqrt(moments / sum) : 0; });
    weights_ = Vector::Zero(features_.classes());
    for (Index column = 0; column < features_.classes(); ++column) {
      bool tried = true;
      for (Half& half : halves_) {
        const double count = half.counts.col(column).sum();
        half.means.col(column).array() *= scales_.array() / std::max(1.0, count);
        weights_(column) += count;
        tried = tried && half.counts.col(column).minCoeff() > 0;
      }
      if (!tried) weights_(column) = 0;
    }
  }

  /// An unbiased estimate of the state at a moment, from what happened next.
  void project_future(Index moment, Vector& state) {
    state.setZero(basis_.rows());
    for (const auto& [test, score] : features_.scores(moment)) state += score * basis_.col(test);
  }

  /// For each action and observation: the sum, over the classes, of the mean next state in one half
  /// times the state in the other.
  std::map<std::pair<Index, Index>, Matrix> successor_products() {
    std::map<std::pair<Index, Index>, Matrix> products;
    Vector state;
    Vector next;
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      const Index moment = features_.moments()[index];
      if (experience_.over(moment + 1)) continue;
      const Index action = experience_.action(moment);
      const std::size_t half = half_of(moment);
      state.setZero(basis_.rows());
      for (const Index column : classes_[index]) {
        state += weights_(column) / (2 * halves_.at(half).counts(action, column)) *
                 halves_.at(1 - half).means.col(column);
      }
      project_future(moment + 1, next);
      Matrix& sum = products[{action, experience_.observation(moment + 1)}];
      if (sum.size() == 0) sum.setZero(basis_.rows(), basis_.rows());
      sum.noalias() += next * state.transpose();
    }
    return products;
  }

  Matrix start_sums() {
    Matrix sums = Matrix::Zero(basis_.rows(), task_.visible_values);
    Vector state;
    for (const Index moment : features_.moments()) {
      if (!experience_.first(moment)) continue;
      project_future(moment, state);
      sums.col(experience_.observation(moment) - task_.observations) += state;
    }
    return sums;
  }

  const Task& task_;
  const Experience& experience_;
  HankelFeatures features_;
  std::vector<std::array<Index, 2>> classes_;  ///< Of each of the features' moments.
  std::array<Half, 2> halves_;
  Vector scales_;     ///< By test.
  Vector weights_;    ///< By class.
  Vector strengths_;  ///< The eigenvalues that were kept, the largest first.
  Matrix basis_;      ///< From the scores of the tests to the state.
};

}  // namespace

PredictiveModel learn_predictive_model(const Task& task, const Experience& experience,
                                       Index largest_rank) {
  SpectralFit fit(task, experience);
  if (fit.choose_basis(largest_rank)) return fit.model();
  PredictiveModel blank;
  blank.normalizer = blank.mean = {1};
  blank.starts.resize(task.visible_values, blank.mean);
  return blank;
}

}  // namespace pinch
