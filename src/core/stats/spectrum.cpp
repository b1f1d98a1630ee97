#include "core/stats/spectrum.h"

#include "core/base/error.h"
#include "core/stats/eigen.h"

namespace lode {

Spectrum symmetric_spectrum(Context& context, Points matrix) {
  const std::size_t dims = matrix.size();
  const auto side = static_cast<Eigen::Index>(dims);
  Eigen::Map<Eigen::MatrixXd> entries(matrix[0], side, side);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(entries);
  context.tick(dims * dims * dims);
  if (solver.info() != Eigen::Success) {
    throw Error("The eigenvalues of a covariance matrix did not converge. Rescale the columns.");
  }
  std::vector<double> values(dims);
  Eigen::Map<Eigen::VectorXd>(values.data(), side) = solver.eigenvalues().reverse();
  entries = solver.eigenvectors().rowwise().reverse();
  return {std::move(values), std::move(matrix)};
}

}  // namespace lode
