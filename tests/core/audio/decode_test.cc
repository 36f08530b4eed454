#include "core/audio/decode.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <fstream>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "core/base/files.h"
#include "tests/core/audio/writers.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

constexpr double kSeconds = 4;
constexpr int kRate = 16'000;

const Audio& Original() {
  static const Audio audio = Speech(Voice::kAllison, kSeconds);
  return audio;
}

std::string Wav() { return EncodeWav(Original()).value(); }

std::string Ffmpeg(std::string_view arguments) { return WrittenByFfmpeg(arguments, Original()); }

std::string Convert(std::string_view arguments) {
  return Ffmpeg(std::format("-i in {}", arguments));
}

// The correlation with Original(), at the best of the delays that a codec may add.
double Likeness(const Audio& decoded) {
  constexpr int kLowRate = 2000;
  const std::vector<float> x = Resample(Original(), kLowRate).samples;
  std::vector<float> y = Resample(decoded, kLowRate).samples;
  constexpr int kMaxDelay = kLowRate / 10;
  y.resize(x.size() + kMaxDelay);
  double best = 0;
  for (int delay = 0; delay < kMaxDelay; ++delay) {
    best = std::max(best, std::inner_product(x.data(), x.data() + x.size(), &y[delay], 0.0));
  }
  return best / std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

struct Format {
  std::string_view name;
  std::string_view arguments;
  bool shows_cuts = true;
};

void PrintTo(const Format& format, std::ostream* out) { *out << format.name; }

class FormatTest : public testing::TestWithParam<Format> {};

TEST_P(FormatTest, GivesTheSoundWithinTheLimitAndNeverAPartOfIt) {
  const std::string file = Convert(GetParam().arguments);
  testing::internal::CaptureStderr();
  const auto whole = Decode({.bytes = file}, {.max_seconds = kSeconds});
  const auto cut = Decode({.bytes = std::string_view(file).substr(0, file.size() / 40 * 24)});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");

  ASSERT_OK(whole);
  EXPECT_NEAR(whole->seconds(), kSeconds, 0.15);
  EXPECT_NEAR(Likeness(*whole), 1, 0.15);
  if (GetParam().shows_cuts) {
    EXPECT_THAT(cut, FailsWith(kDamagedAudio, "cut off"));
  }
  EXPECT_THAT(Decode({.bytes = file}, {.max_seconds = 3}), FailsWith(kAudioOverLimit, "3 s"));
}

TEST(Decode, ReadsTheStartOfAFileThatIsStillArriving) {
  for (const char* format : {"wav", "flac", "mp3", "opus", "webm", "aiff", "adts"}) {
    const std::string file = Convert(std::format("-f {} out", format));
    const std::string_view part = std::string_view(file).substr(0, file.size() * 3 / 4);
    const Segment start{.end_seconds = 1};
    ASSERT_OK_AND_ASSIGN(const Audio early,
                         Decode({.bytes = part, .segment = start, .unfinished = true}));
    EXPECT_EQ(early.samples, Decode({.bytes = file, .segment = start})->samples) << format;
  }
}

INSTANTIATE_TEST_SUITE_P(Decode, FormatTest,
                         testing::ValuesIn(std::vector<Format>{
                             {"Wav8Bit", "-c:a pcm_u8 -f wav out"},
                             {"Wav24Bit192kHz", "-c:a pcm_s24le -ar 192000 -f wav out"},
                             {"WavDouble", "-c:a pcm_f64le -f wav out"},
                             {"WavRf64", "-rf64 always -f wav out"},
                             {"WavPiped", "-f wav -", false},
                             {"WavMuLaw", "-c:a pcm_mulaw -ar 8000 -f wav out"},
                             {"WavG722", "-c:a g722 -f wav out"},
                             {"WavGsm", "-c:a libgsm_ms -ar 8000 -f wav out"},
                             {"WavAdpcm", "-c:a adpcm_ima_wav -f wav out"},
                             {"Flac", "-f flac out"},
                             {"FlacPiped", "-f flac -"},
                             {"Mp3", "-f mp3 out"},
                             {"Aac", "-f adts out"},
                             {"M4a", "-ar 48000 -af 'pan=stereo|c0=c0|c1=c0' -f ipod out"},
                             {"M4aIndexFirst", "-movflags faststart -f ipod out"},
                             {"M4aFragmented", "-movflags frag_keyframe+empty_moov -f ipod -"},
                             {"OggOpus", "-f opus out"},
                             {"OggVorbis", "-f ogg out"},
                             {"WebM", "-f webm out"},
                             {"WebMLive", "-f webm -", false},
                             {"Aiff", "-f aiff out"},
                             {"Au", "-f au out"},
                             {"Caf", "-f caf out"},
                             {"CafAlac", "-c:a alac -f caf out"},
                         }),
                         testing::PrintToStringParamName());

TEST(Decode, ReadsRawSamples) {
  using enum RawFormat::Encoding;
  for (const auto& [name, encoding] :
       std::map<std::string, RawFormat::Encoding>{{"s16le", kPcmS16Le},
                                                  {"f32le", kPcmF32Le},
                                                  {"mulaw", kMuLaw},
                                                  {"alaw", kALaw},
                                                  {"g722", kG722}}) {
    const std::string bytes = Convert(std::format("-f {} out", name));
    ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = bytes, .raw = {{encoding, kRate}}}));
    EXPECT_EQ(audio.seconds(), kSeconds) << name;
    EXPECT_NEAR(Likeness(audio), 1, 0.1) << name;
    EXPECT_THAT(Decode({.bytes = bytes, .raw = {{encoding, 0}}}), HasReason(kInvalidOption));
  }
}

TEST(Decode, NamesWhatIsWrongWithOtherData) {
  EXPECT_THAT(Decode({}), FailsWith(kEmptyAudio, "empty"));
  EXPECT_THAT(Decode({.bytes = Wav().substr(0, 44)}), FailsWith(kDamagedAudio, "cut off"));
  EXPECT_THAT(Decode({.bytes = Wav().substr(0, 30)}), FailsWith(kDamagedAudio, "cut off"));
  EXPECT_THAT(Decode({.bytes = Wav().substr(44)}), FailsWith(kUnsupportedAudio, "header"));
  EXPECT_THAT(Decode({.bytes = "Dear Sir or Madam"}), FailsWith(kUnsupportedAudio, "not audio"));
  EXPECT_THAT(Decode({.bytes = Convert("-f ac3 out")}), FailsWith(kUnsupportedAudio, "AC-3"));
  EXPECT_THAT(Decode({.bytes = Convert("-c:a ac3 -f mp4 out")}),
              FailsWith(kUnsupportedAudio, "ac3"));
  EXPECT_THAT(Decode({.bytes = Convert("-map 0 -map 0 -f mp4 out")}),
              FailsWith(kUnsupportedAudio, "several audio tracks"));
  EXPECT_THAT(DecodeFile("absent.wav"), FailsWith(kFileError, "absent.wav"));
}

TEST(Decode, OpensNoFileThatTheInputNames) {
  const TemporaryFolder folder;
  const std::string playlist =
      std::format("ffconcat version 1.0\nfile {}\n", folder.Write("a.wav", Wav()).string());
  EXPECT_THAT(Decode({.bytes = playlist}), HasReason(kUnsupportedAudio));
}

TEST(Decode, RefusesDamageMidway) {
  for (const char* arguments : {"-f flac out", "-f opus out"}) {
    std::string file = Convert(arguments);
    file[file.size() / 2] ^= 0x10;
    EXPECT_THAT(Decode({.bytes = file}), HasReason(kDamagedAudio)) << arguments;
  }
}

TEST(Decode, IgnoresTagsAndPadding) {
  for (const std::string& file : {Wav(), Convert("-f flac out"), Convert("-f mp3 out")}) {
    const std::string tagged =
        "ID3\3\0\0\0\0\0\4\0\0\0\0"s + file + std::format("{:128}", "TAG A title");
    ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = tagged}));
    EXPECT_EQ(audio.samples, Decode({.bytes = file})->samples);
    EXPECT_THAT(Decode({.bytes = tagged.substr(0, file.size() / 2)}), HasReason(kDamagedAudio));
  }
  EXPECT_OK(Decode({.bytes = Convert("-f mp3 out") + std::string(1000, '\0')}));
}

TEST(Decode, ReadsJoinedStreamsUnlessTheirFormatChanges) {
  for (const char* arguments : {"-f mp3 out", "-f opus out"}) {
    const std::string file = Convert(arguments);
    ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = file + file}));
    EXPECT_NEAR(audio.seconds(), 2 * kSeconds, 0.25) << arguments;
  }
  for (const char* arguments : {"-ar 44100 -f mp3 out", "-ac 2 -f mp3 out"}) {
    EXPECT_THAT(Decode({.bytes = Convert("-f mp3 out") + Convert(arguments)}),
                FailsWith(kUnsupportedAudio, "changes"));
  }
}

TEST(Decode, PassesOverThePausesOfAmr) {
  std::string speech;
  for (int i = 0; i < 10; ++i) speech += '\x04' + std::string(12, '\x55');
  const std::string pause = "\x44\0\0\0\0\0\x7c\x7c\x7c"s;
  ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = "#!AMR\n" + speech + pause + speech}));
  EXPECT_EQ(audio.samples.size(), 20 * 160);
}

TEST(Decode, ReadsAnOddNumberOfGsmBlocksFromSox) {
  const std::string file =
      WrittenBy("sox -V1 -t wav in -r 8000 -e gsm -t wav out trim 0 1", Original());
  ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = file}));
  EXPECT_EQ(audio.seconds(), 1);
}

TEST(Decode, ReadsBigEndianWav) {
  const std::string file =
      "RIFX\0\0\0\x28WAVEfmt \0\0\0\x10\0\1\0\1\0\0\x1f\x40\0\0\x3e\x80\0\2\0\x10"
      "data\0\0\0\4\x40\0\xe0\0"s;
  ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = file}));
  EXPECT_THAT(audio.samples, testing::ElementsAre(0.5, -0.25));
}

TEST(Decode, Reads24BitsIn32OnlyWhereTheStandardHasThem) {
  constexpr std::size_t kValidBitsOffset = 38;
  std::string file = Convert("-c:a pcm_s32le -f wav out");
  file[kValidBitsOffset] = 24;
  ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = file}));
  EXPECT_EQ(audio.samples, Original().samples);
  file[file.size() - 4] = 1;
  EXPECT_THAT(Decode({.bytes = file}), FailsWith(kUnsupportedAudio, "24-bit"));
}

TEST(Decode, KeepsToItsLimits) {
  const std::string bytes(1800, 'a');
  const auto decode = [&](int rate, int channels) {
    return Decode({.bytes = bytes, .raw = {{.sample_rate_hz = rate, .channels = channels}}});
  };
  EXPECT_OK(decode(192'000, 8));
  EXPECT_THAT(decode(kRate, 9), FailsWith(kAudioOverLimit, "9 channels"));
  EXPECT_THAT(decode(7999, 1), FailsWith(kAudioOverLimit, "7999 Hz"));
  EXPECT_THAT(decode(192'001, 1), FailsWith(kAudioOverLimit, "192001 Hz"));
  const std::string hour = Ffmpeg("-f lavfi -i anullsrc=8000:cl=mono:n=60000:d=3600 -f flac -");
  EXPECT_THAT(Decode({.bytes = hour}), FailsWith(kAudioOverLimit, "600 s"));
  const std::string pauses = "#!AMR\n" + std::string(1 << 20, '\x7c');
  EXPECT_THAT(Decode({.bytes = pauses}), FailsWith(kAudioOverLimit, "pause"));
}

TEST(Decode, RefusesAFrameOrAnIndexThatWouldFillTheMemory) {
  const std::string one_frame = Ffmpeg(
      "-f lavfi -i anullsrc=8000:cl=mono:d=500,asetnsamples=4000000 -c:a pcm_u8 -f matroska out");
  EXPECT_THAT(Decode({.bytes = one_frame}), HasReason(kDamagedAudio));

  // A hundred million packets of one byte, all in the first chunk.
  std::string index = Convert("-use_editlist 0 -f ipod out");
  const std::string many = "\x05\xf5\xe1\0"s;
  index.replace(index.rfind("stsz") + 8, 8, "\0\0\0\1"s + many);
  index.replace(index.rfind("stsc") + 16, 4, many);
  EXPECT_THAT(Decode({.bytes = index}), HasReason(kDamagedAudio));
}

TEST(Decode, ResamplesAsItReadsButNeverUpwards) {
  for (const char* arguments : {"-ar 192000 -f flac out", "-ar 44100 -f wav out", "-f opus out",
                                "-ar 48000 -af 'pan=stereo|c1=c0' -f wav out"}) {
    const std::string file = Convert(arguments);
    ASSERT_OK_AND_ASSIGN(const Audio audio, Decode({.bytes = file}, {}, kRate));
    EXPECT_EQ(audio.sample_rate_hz, kRate);
    EXPECT_TRUE(audio.samples == Resample(*Decode({.bytes = file}), kRate).samples) << arguments;
    EXPECT_LT(audio.samples.capacity(), 1.25 * kSeconds * kRate) << arguments;
  }
  EXPECT_EQ(Decode({.bytes = Convert("-ar 8000 -f wav out")}, {}, kRate)->sample_rate_hz, 8000);
}

TEST(Decode, CutsASegmentToTheSampleAndLimitsThatAlone) {
  for (const std::string& file : {Wav(), Convert("-f flac out")}) {
    const auto decode = [&](double start, double end) {
      return Decode({.bytes = file, .segment = {{start, end}}}, {.max_seconds = 1});
    };
    ASSERT_OK_AND_ASSIGN(const Audio audio, decode(2, 3));
    EXPECT_TRUE(std::ranges::equal(
        audio.samples, Original().samples | std::views::drop(2 * kRate) | std::views::take(kRate)));
    EXPECT_OK(decode(3.5, 4.2));
    EXPECT_THAT(decode(1, 3), HasReason(kAudioOverLimit));
    EXPECT_THAT(decode(3.5, 9), FailsWith(kInvalidOption, "ends sooner"));
    EXPECT_THAT(decode(5, 6), FailsWith(kInvalidOption, "ends sooner"));
    EXPECT_THAT(decode(3, 2), HasReason(kInvalidOption));
  }
}

absl::StatusOr<Audio> DecodeStereo(const Audio& left, const Audio& right,
                                   std::optional<int> channel = {}) {
  std::vector<float> both;
  for (const auto [l, r] : std::views::zip(left.samples, right.samples))
    both.insert(both.end(), {l, r});
  return Decode({.bytes = {reinterpret_cast<const char*>(both.data()), both.size() * sizeof(float)},
                 .raw = {{RawFormat::Encoding::kPcmF32Le, kRate, 2}},
                 .channel = channel});
}

Audio Scaled(Audio audio, float gain, float offset = 0) {
  for (float& sample : audio.samples) sample = (gain * sample) + offset;
  return audio;
}

Audio Hiss(std::uint64_t seed) {
  Random random(seed);
  Audio hiss = Original();
  for (float& sample : hiss.samples) sample = static_cast<float>(0.003 * random.Normal());
  return hiss;
}

// Original() as a microphone hears it from 3 ms further away, in a room and in noise.
Audio AcrossTheRoom(std::uint64_t seed) {
  Random random(seed);
  Audio heard = Scaled(Original(), 0);
  for (int path = 0; path < 20; ++path) {
    const std::size_t delay = 48 + (path * 120) + random.Below(10);
    const auto gain =
        static_cast<float>(path == 0 ? 0.4 : 0.1 * random.Normal() * std::exp(-path / 10.0));
    for (std::size_t i = delay; i < heard.samples.size(); ++i) {
      heard.samples[i] += gain * Original().samples[i - delay];
    }
  }
  return MixNoise(heard, Hiss(seed), 5, random);
}

TEST(Channels, GiveTheSoundThatTheyShareOrThatOneAloneCarries) {
  const Audio& speech = Original();
  for (const auto& [name, other] : std::map<std::string, Audio>{{"copy", speech},
                                                                {"quieter", Scaled(speech, 0.1)},
                                                                {"inverted", Scaled(speech, -0.3)},
                                                                {"silence", Scaled(speech, 0)},
                                                                {"offset", Scaled(speech, 0, 0.5)},
                                                                {"hiss", Hiss(1)}}) {
    SCOPED_TRACE(name);
    for (const auto& audio : {DecodeStereo(speech, other), DecodeStereo(other, speech)}) {
      ASSERT_OK(audio);
      EXPECT_TRUE(audio->samples == speech.samples);
    }
  }
  EXPECT_EQ(DecodeStereo(speech, Scaled(speech, -1)).value().samples, speech.samples);
  EXPECT_OK(DecodeStereo(Scaled(speech, 0), Scaled(speech, 0)));
  for (int seed = 0; seed < 5; ++seed) EXPECT_OK(DecodeStereo(speech, AcrossTheRoom(seed))) << seed;
}

TEST(Channels, MustBeNamedWhenTheyDiffer) {
  const auto between_pauses = [](Audio audio, int before, int after) {
    audio.samples.insert(audio.samples.begin(), std::size_t{kRate} * before, 0);
    audio.samples.insert(audio.samples.end(), std::size_t{kRate} * after, 0);
    return audio;
  };
  const auto asks_for_a_channel = FailsWith(kChannelsDiffer, "name the channel");
  for (int take = 0; take < kTakes; ++take) {
    const Audio agent = Speech(Voice::kJune, 3, take);
    const Audio caller = Speech(Voice::kCarlo, 3, take);
    EXPECT_THAT(DecodeStereo(agent, caller), asks_for_a_channel);
    EXPECT_THAT(DecodeStereo(agent, Scaled(caller, 0.02)), asks_for_a_channel);
    EXPECT_THAT(DecodeStereo(between_pauses(agent, 0, 3), between_pauses(caller, 3, 0)),
                asks_for_a_channel);
    EXPECT_THAT(DecodeStereo(between_pauses(agent, 20, 0), between_pauses(caller, 20, 0)),
                asks_for_a_channel);
    EXPECT_EQ(DecodeStereo(agent, caller, 2).value().samples, caller.samples);
  }
  EXPECT_THAT(DecodeStereo(Original(), Original(), 3), FailsWith(kInvalidOption, "from 1 to 2"));
}

TEST(Channels, OfAnUnfinishedFileAreChosenOnlyIfAlike) {
  const auto start_of = [](const char* layout) {
    const std::string file = Convert(std::format("-af 'pan=stereo|{}' -f wav out", layout));
    return Decode({.bytes = file, .segment = Segment{.end_seconds = 2}, .unfinished = true});
  };
  EXPECT_OK(start_of("c0=c0|c1=c0"));
  EXPECT_THAT(start_of("c0=c0"), FailsWith(kChannelsDiffer, "name the channel"));
}

TEST(Decode, RefusesMp3OfOneBitASample) {
  for (const char* rates : {"-ar 8000 -b:a 8k", "-ar 16000 -b:a 16k"}) {
    EXPECT_THAT(Decode({.bytes = Convert(std::format("{} -f mp3 out", rates))}),
                FailsWith(kUnsupportedAudio, "bit rate"));
  }
  EXPECT_OK(Decode({.bytes = Convert("-ar 8000 -b:a 16k -f mp3 out")}));
}

TEST(Channels, PassOnSamplesThatAreNotFinite) {
  Audio broken = Original();
  broken.samples[100] = std::numeric_limits<float>::quiet_NaN();
  ASSERT_OK_AND_ASSIGN(const Audio audio, DecodeStereo(Original(), broken));
  EXPECT_TRUE(std::isnan(audio.samples[100]));
}

TEST(Decode, ReadsThePublicSamplesOrRefusesThemWithTheirCause) {
  SKIP_WITHOUT_SHARED();
  const std::map<std::string, Reason> refused{
      {"hound-waveformatextensible-24bit-4byte-48kHz-stereo.wav", kUnsupportedAudio},
      {"mm-odd-list-type.wav", kDamagedAudio},
      {"scipy-44100Hz-2ch-32bit-float-be.wav", kUnsupportedAudio},
      {"scipy-44100Hz-be-1ch-4bytes.wav", kUnsupportedAudio},
      {"scipy-44100Hz-le-1ch-4bytes-early-eof-no-data.wav", kDamagedAudio},
      {"scipy-44100Hz-le-1ch-4bytes-early-eof.wav", kDamagedAudio},
      {"scipy-44100Hz-le-1ch-4bytes-incomplete-chunk.wav", kDamagedAudio},
  };
  constexpr auto kRestOfLine = std::numeric_limits<std::streamsize>::max();
  const auto folder = SharedFolder() / "formats";
  std::ifstream table(folder / "EXPECTED.tsv");
  int rows = 0;
  for (std::string name, rate, channels, frames;
       table.ignore(kRestOfLine, '\n') >> name >> rate >> channels >> frames; ++rows) {
    SCOPED_TRACE(name);
    const auto audio = DecodeFile(folder / name);
    if (refused.contains(name)) {
      EXPECT_THAT(audio, HasReason(refused.at(name)));
      continue;
    }
    ASSERT_OK(audio);
    EXPECT_EQ(audio->sample_rate_hz, std::stoi(rate));
    EXPECT_EQ(audio->samples.size(), std::stoul(frames));
  }
  EXPECT_GT(rows, std::ssize(refused));
}

}  // namespace
}  // namespace earmark
