earmark_library(math
  SOURCES byte_matrix.cc fourier.cc kernels.cc moments.cc network.cc network_estimator.cc regression.cc rotation.cc symmetric.cc
  USES earmark::base Eigen3::Eigen
  PRIVATE_USES PkgConfig::FFmpeg PkgConfig::Highway)
