#include "core/stats/pca.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/stats/eigen.h"
#include "core/stats/sum.h"

namespace lode {
namespace {

Eigen::Index extent(std::size_t size) { return static_cast<Eigen::Index>(size); }

std::vector<double> column_means(Context& context, MatrixView x) {
  std::vector<double> means(x.columns());
  parallel_for(context, x.columns(), 4 * x.cells(), [&](std::size_t j, Context& /*worker*/) {
    PreciseSums<1> sum;
    for (const double value : Span(x.column(j), x.rows())) sum.add({value});
    means[j] = sum.mean(0, static_cast<double>(x.rows()));
  });
  return means;
}

}  // namespace

Covariance covariance(Context& context, MatrixView x) {
  constexpr std::size_t kParts = 8;
  constexpr std::size_t kRowsPerProduct = 256;
  const Eigen::Index dims = extent(x.columns());
  Covariance result{column_means(context, x), Points(x.columns(), x.columns())};
  const Eigen::Map<const Eigen::MatrixXd> data(x.column(0), extent(x.rows()), dims);
  const Eigen::Map<const Eigen::RowVectorXd> means(result.means.data(), dims);

  const Blocks parts(x.rows(), x.rows() / kParts + kRowsPerProduct);
  std::vector<Eigen::MatrixXd> scatter(parts.size(), Eigen::MatrixXd::Zero(dims, dims));
  parallel_for(context, parts, x.columns() * x.columns(), [&](Block part, Context& worker) {
    Eigen::MatrixXd centred;
    for (std::size_t first = part.first; first < part.last; first += kRowsPerProduct) {
      const std::size_t count = std::min(kRowsPerProduct, part.last - first);
      centred = data.middleRows(extent(first), extent(count)).rowwise() - means;
      scatter[part.index].selfadjointView<Eigen::Lower>().rankUpdate(centred.transpose());
      worker.tick(count * x.columns() * x.columns());
    }
  });

  for (std::size_t part = 1; part < parts.size(); ++part) scatter[0] += scatter[part];
  Eigen::Map<Eigen::MatrixXd> total(result.matrix[0], dims, dims);
  total = scatter[0].selfadjointView<Eigen::Lower>();
  total /= static_cast<double>(std::max<std::size_t>(x.rows() - 1, 1));
  return result;
}

PrincipalAxes principal_axes(const Covariance& covariance) {
  const std::size_t count = covariance.means.size();
  const Eigen::Index dims = extent(count);
  const Eigen::MatrixXd matrix =
      Eigen::Map<const Eigen::MatrixXd>(covariance.matrix[0], dims, dims);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  if (solver.info() != Eigen::Success) {
    throw Error("The principal components did not converge. Rescale the columns.");
  }

  PrincipalAxes result{std::vector<double>(count), Points(count, count)};
  for (std::size_t i = 0; i < count; ++i) {
    const Eigen::Index rising = dims - 1 - extent(i);
    const auto axis = solver.eigenvectors().col(rising);
    const double sign = axis.maxCoeff() >= -axis.minCoeff() ? 1 : -1;
    Eigen::Map<Eigen::VectorXd>(result.axes[i], dims) = sign * axis;
    result.variances[i] = std::max(solver.eigenvalues()[rising], 0.0);
  }
  return result;
}

}  // namespace lode
