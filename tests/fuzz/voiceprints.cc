// A voiceprint that a caller kept, on either side of a trial.
#include "core/engine/reasons.h"
#include "tests/fuzz/small_model.h"
#include "tests/fuzz/target.h"

namespace earmark::fuzz {

Target MakeTarget() {
  const v1::Voiceprint sound = SmallEngine().Extract(ShortRecording()).value();
  const auto run = [sound](std::string_view bytes) {
    v1::Voiceprint voiceprint;
    if (!voiceprint.ParseFromString(std::string(bytes))) {
      return Error(kInvalidVoiceprint, "not a message");
    }
    RETURN_IF_ERROR(VerifyEveryWay(SmallEngine(), voiceprint, sound));
    return VerifyEveryWay(SmallEngine(), sound, voiceprint);
  };
  return {.seeds = {sound.SerializeAsString()},
          .run = run,
          .prototype = &v1::Voiceprint::default_instance()};
}

}  // namespace earmark::fuzz
