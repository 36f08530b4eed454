#include "core/ivector/total_variability.h"

#include <utility>

#include "core/math/kernels.h"
#include "core/math/symmetric.h"

namespace earmark {

CentredStatistics CollectCentred(const Gmm& ubm, MatrixView features) {
  const Statistics statistics = ubm.Collect(features, Statistics::Order::kFirst, kUbmAlignment);
  return {.counts = statistics.counts(),
          .offsets = (statistics.sums() - statistics.counts().asDiagonal() * ubm.means()).array() /
                     ubm.variances().array().sqrt()};
}

Vector PackedGram(MatrixView block) { return Pack(Product(Matrix(block.transpose()), block)); }

Matrix PosteriorPrecision(VectorView packed_evidence, Index rank) {
  Matrix precision = Unpack(packed_evidence, rank);
  precision.diagonal().array() += 1;
  return precision;
}

TotalVariability::TotalVariability(ByteMatrix loadings, Index components)
    : loadings_(std::move(loadings)) {
  const Index dimension = loadings_.rows() / components;
  Matrix grams(components, PackedSize(rank()));
  for (Index c = 0; c < components; ++c) {
    grams.row(c) = PackedGram(loadings_.Rows(c * dimension, dimension));
  }
  grams_ = ByteMatrix(grams);
}

Vector TotalVariability::Extract(const CentredStatistics& statistics) const {
  return SolveIteratively(PosteriorPrecision(grams_.WeightedRowSum(statistics.counts), rank()),
                          loadings_.WeightedRowSum(Flat(statistics.offsets)));
}

}  // namespace earmark
