#include "core/audio/ffmpeg.h"

#include <array>
#include <mutex>

namespace earmark::ffmpeg {

void Silence() {
  static std::once_flag once;
  std::call_once(once, av_log_set_level, AV_LOG_QUIET);
}

std::string Describe(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), error);
}

}  // namespace earmark::ffmpeg
