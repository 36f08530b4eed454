#include "core/audio/ffmpeg.h"

#include <array>
#include <mutex>

namespace earmark::ffmpeg {

void SetUp() {
  // Enough for the index of four hours of AAC. An MP4 file of 1 kB can ask for one of 2 GB.
  constexpr std::size_t kLargestAllocation = 16 << 20;
  static std::once_flag once;
  std::call_once(once, [] {
    av_log_set_level(AV_LOG_QUIET);
    av_max_alloc(kLargestAllocation);
  });
}

std::string Describe(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), error);
}

}  // namespace earmark::ffmpeg
