// The functions that libFuzzer calls. The first argument is the corpus, or one input to run again.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <ranges>
#include <string>

#include <google/protobuf/message.h>

#include "core/base/files.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/target.h"

namespace fuzz = earmark::fuzz;

namespace {

const fuzz::Target& TheTarget() {
  static const fuzz::Target target = fuzz::MakeTarget();
  return target;
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
  const std::filesystem::path corpus = (*argv)[1];
  for (const auto& [number, seed] : std::views::enumerate(TheTarget().seeds)) {
    fuzz::Require(earmark::WriteFile(corpus / ("seed-" + std::to_string(number)), seed).ok());
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  fuzz::RequireExplained(TheTarget().run({data, size}));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  if (TheTarget().prototype == nullptr) return LLVMFuzzerMutate(data, size, max_size);
  const std::unique_ptr<google::protobuf::Message> message(TheTarget().prototype->New());
  if (!message->ParseFromArray(data, static_cast<int>(size))) message->Clear();
  earmark::Random random(seed);
  fuzz::Mutate(*message, LLVMFuzzerMutate, random);
  if (message->ByteSizeLong() > max_size) return size;
  return message->SerializeWithCachedSizesToArray(data) - data;
}

}  // extern "C"
