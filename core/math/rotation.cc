#include "core/math/rotation.h"

#include <Eigen/LU>
#include <Eigen/SVD>

namespace earmark {

MatrixD NearestRotation(const MatrixD& square) {
  const Eigen::BDCSVD<Eigen::MatrixXd> svd(square, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Eigen::MatrixXd left = svd.matrixU();
  if (left.determinant() * svd.matrixV().determinant() < 0) left.rightCols(1) *= -1;
  return left * svd.matrixV().transpose();
}

}  // namespace earmark
