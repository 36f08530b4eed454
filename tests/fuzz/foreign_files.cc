// What other programs wrote: one file of a Kaldi system, or one of vectors. The first byte says
// which.
#include <array>
#include <filesystem>

#include "core/base/files.h"
#include "core/data/vector_file.h"
#include "core/kaldi/files.h"
#include "tests/fuzz/target.h"
#include "tests/support/folders.h"

namespace earmark::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::array kNames{"mfcc.conf",   "delta_opts",    "final.ubm", "final.ie",
                            "mean.vec",    "transform.mat", "plda",      "vectors.ark",
                            "vectors.txt", "vectors.npy"};

const TemporaryFolder& Folder() {
  static const TemporaryFolder folder;
  return folder;
}

absl::Status Run(std::string_view input) {
  if (input.empty()) return absl::OkStatus();
  const std::string_view name =
      kNames.at(static_cast<unsigned char>(input.front()) % kNames.size());
  const std::string sound = ReadFile(Folder().path() / name).value();
  const fs::path file = Folder().Write(name, input.substr(1));
  const absl::Status status = name.starts_with("vectors")
                                  ? ReadVectors(file).status()
                                  : kaldi::ReadSystem(Folder().path()).status();
  Folder().Write(name, sound);
  return status;
}

}  // namespace

Target MakeTarget() {
  fs::copy(EARMARK_KALDI_SYSTEM, Folder().path(),
           fs::copy_options::recursive | fs::copy_options::skip_existing);
  const std::vector<NamedVector> vectors = ReadVectors(Folder().path() / "expected.txt").value();
  Target target{.run = Run};
  for (const std::string_view name : kNames) {
    if (name.starts_with("vectors")) Require(WriteVectors(Folder().path() / name, vectors).ok());
    target.seeds.push_back(static_cast<char>(target.seeds.size()) +
                           ReadFile(Folder().path() / name).value());
  }
  return target;
}

}  // namespace earmark::fuzz
