// A model that judges nothing well, but takes every path of a real one in a thousandth of the time.
#pragma once

#include "core/engine/engine.h"
#include "earmark/format/v1/model.pb.h"

namespace earmark::fuzz {

[[nodiscard]] format::v1::Model SmallModel();
[[nodiscard]] Engine EngineOf(Model model);
[[nodiscard]] const Engine& SmallEngine();

// Each with a right checksum, so that a change to the contents is read.
[[nodiscard]] std::string ModelFile(std::string_view contents);
[[nodiscard]] std::string NoiseFile(std::string_view contents);

// A little over a second of speech in noise, at 8 kHz.
[[nodiscard]] const Audio& ShortRecording();

// Runs a trial under each method, and requires that no decision rests on a score that is not
// finite.
absl::Status VerifyEveryWay(const Engine& engine, const Input& enrolment, const Input& probe,
                            TrialOptions options = {});

}  // namespace earmark::fuzz
