#include "base/anderson.hpp"

#include <algorithm>

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "base/parallel.hpp"

namespace pinch {
namespace {

constexpr std::size_t kPieceSize = 1024;
constexpr std::size_t kPiecesPerJob = 4;

template <typename Number>
std::span<Number> piece_of(std::span<Number> all, std::size_t piece) {
  const std::span<Number> rest = all.subspan(piece * kPieceSize);
  return rest.first(std::min(kPieceSize, rest.size()));
}

}  // namespace

void Anderson::remember(Piece& piece, std::span<const double> values,
                        std::span<const double> change) const {
  const std::size_t size = values.size();
  piece.change_steps.resize(size * kDepth);
  piece.value_steps.resize(size * kDepth);
  piece.last_change.resize(size);
  piece.last_values.resize(size);
  // The first call fills slot 0 with nothing of use, and the second fills it again.
  const std::size_t column = steps_ == 0 ? 0 : newest() * size;
  const double scale = 1 / unit_;
  std::array<double, kPieceSize> step;
  std::array<double, kPieceSize> scaled;
  for (std::size_t row = 0; row < size; ++row) {
    const auto now = static_cast<float>(change[row] * scale);
    step[row] = piece.change_steps[column + row] = now - piece.last_change[row];
    scaled[row] = piece.last_change[row] = now;
  }
  for (std::size_t row = 0; row < size; ++row) {
    piece.value_steps[column + row] =
        static_cast<float>((values[row] - piece.last_values[row]) * scale);
    piece.last_values[row] = values[row];
  }

  const auto rows = static_cast<Eigen::Index>(size);
  for (int slot = 0; slot < used(); ++slot) {
    std::array<double, kPieceSize> older;
    std::copy_n(&piece.change_steps[slot * size], size, older.begin());
    const auto older_step = Eigen::VectorXd::Map(older.data(), rows);
    piece.with_newest_step[slot] = older_step.dot(Eigen::VectorXd::Map(step.data(), rows));
    piece.with_change[slot] = older_step.dot(Eigen::VectorXd::Map(scaled.data(), rows));
  }
}

Anderson::Column Anderson::best_mix() {
  using Square = Eigen::Matrix<double, kDepth, kDepth>;
  using Vector = Eigen::Matrix<double, kDepth, 1>;
  Vector overlap = Vector::Zero();
  for (int slot = 0; slot < used(); ++slot) {
    double product = 0;
    for (const Piece& piece : pieces_) {
      product += piece.with_newest_step[slot];
      overlap(slot) += piece.with_change[slot];
    }
    gram_[slot][newest()] = gram_[newest()][slot] = product;
  }
  Square system = Square::Identity();
  for (int row = 0; row < used(); ++row) {
    for (int column = 0; column < used(); ++column) system(row, column) = gram_[row][column];
  }
  system.diagonal() *= 1 + 1e-10;
  const Vector solution = system.ldlt().solve(overlap) * unit_;
  Column mix{};
  if (solution.allFinite()) Vector::Map(mix.data()) = solution;
  return mix;
}

void Anderson::extrapolate(std::span<double> values, std::span<const double> change, double size) {
  if (steps_ == 0) unit_ = size;
  pieces_.resize((values.size() + kPieceSize - 1) / kPieceSize);
  parallel_for(pieces_.size(), kPiecesPerJob, [&](std::size_t index) {
    remember(pieces_[index], piece_of(values, index), piece_of(change, index));
  });
  if (steps_ > 0) {
    const Column mix = best_mix();
    parallel_for(pieces_.size(), kPiecesPerJob, [&](std::size_t index) {
      const std::span<double> part = piece_of(values, index);
      for (int slot = 0; slot < used(); ++slot) {
        const float* steps = &pieces_[index].value_steps[slot * part.size()];
        for (std::size_t row = 0; row < part.size(); ++row) part[row] -= mix[slot] * steps[row];
      }
    });
  }
  ++steps_;
}

}  // namespace pinch
