earmark_library(audio
  SOURCES channels.cc container.cc decode.cc demuxer.cc ffmpeg.cc format_quirks.cc
          frame_reader.cc mix.cc resample.cc upsampling.cc wav.cc
  USES earmark::base
  PRIVATE_USES PkgConfig::FFmpeg)
# At -O2, GCC vectorises a loop of unknown length, or reorders a sum, only when it is told to.
target_compile_options(earmark_audio PRIVATE -fopenmp-simd)
