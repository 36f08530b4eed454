#include "server/noise/vetting.h"

#include <optional>
#include <vector>

#include "core/base/random.h"
#include "core/engine/embedding.h"
#include "core/engine/voiceprints.h"
#include "core/math/symmetric.h"

namespace earmark::server {
namespace {

constexpr int kStrangers = 64;
// Ten times the default rate, which leaves room for chance and for the Gaussian being only a model.
constexpr double kMostAccepted = 0.1;
// Makes up for rounding to 16 bits, and for as few pairs as a joined vector has dimensions.
constexpr double kSlack = 0.01;

// With the conditions of an ordinary noisy call. Unstated ones would get the strictest threshold,
// behind which a harmful entry could hide.
v1::Voiceprint VoiceprintOf(const Vector& values, const Model& model, bool pmc_applied) {
  v1::Voiceprint voiceprint;
  voiceprint.set_format_version(kVoiceprintVersion);
  v1::Recording& recording = *voiceprint.add_recordings();
  recording.mutable_quality()->set_speech_seconds(8);
  recording.mutable_quality()->set_snr_db(10);
  v1::RawVector& plain = *recording.add_vectors();
  plain.set_model(model.name);
  plain.set_extractor_fingerprint(model.extractor.fingerprint);
  plain.mutable_values()->Add(values.data(), values.data() + values.size());
  if (pmc_applied) (*recording.add_vectors() = plain).set_pmc_applied(true);
  return voiceprint;
}

// Vectors as the entry says that its noise leaves them, each of another speaker.
absl::StatusOr<std::vector<Vector>> DrawStrangers(const NoiseEntry& entry) {
  const Gaussian joint = entry.Joint();
  const Gaussian noisy = PairMoments::FromJoint(joint).noisy;
  const MatrixD covariance = Shrink(noisy.covariance, kSlack);
  const std::optional<MatrixD> whitener = Whitener(covariance);
  if (!whitener || !Whitener(Shrink(joint.covariance, kSlack))) {
    return Error(kInvalidNoiseModel, "no pairs of vectors can have its covariance");
  }
  // If z is white, Σ Wᵀ z has the covariance Σ Wᵀ W Σ = Σ.
  Random random(0);
  std::vector<Vector> strangers(kStrangers);
  VectorD white(entry.dimension());
  for (Vector& stranger : strangers) {
    for (double& value : white) value = random.Normal();
    stranger = (noisy.mean + covariance * VectorD(whitener->transpose() * white)).cast<float>();
  }
  return strangers;
}

// Tries every stranger against every other, on the path that a request takes.
absl::Status Rehearse(const NoiseEntry& entry, const Model& model, const Engine& engine,
                      const TrialOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<Vector> strangers, DrawStrangers(entry));
  std::vector<Embedding> earlier;
  int trials = 0;
  int accepted = 0;
  for (const Vector& stranger : strangers) {
    const v1::Voiceprint voiceprint =
        VoiceprintOf(stranger + model.offset, model, entry.kind().pmc_applied);
    const absl::StatusOr<Side> side = engine.Open(std::cref(voiceprint));
    if (!side.ok()) return Error(kInvalidNoiseModel, "it describes vectors that no audio gives");
    ASSIGN_OR_RETURN(const Embedding probe, Embed(*side, model, options));
    for (const Embedding& enrolment : earlier) {
      const Decision decision = Decide(enrolment, probe, options).decision;
      if (decision == Decision::kInconclusive) {
        return Error(kInvalidNoiseModel, "it gives scores that are not finite");
      }
      ++trials;
      if (decision == Decision::kAccept) ++accepted;
    }
    earlier.push_back(probe);
  }
  if (accepted <= kMostAccepted * trials) return absl::OkStatus();
  return Error(kInvalidNoiseModel,
               "it makes different voices alike, so that {}% of impostors would be accepted; "
               "learn it from more speakers, or at a higher SNR",
               100 * accepted / trials);
}

}  // namespace

absl::Status Vet(const std::shared_ptr<const NoiseModel>& noise, const Model& model,
                 const Engine& engine) {
  const TrialOptions options{.noise_model = noise->name, .added_noise_models = {noise}};
  for (const NoiseEntry& entry : noise->entries) {
    if (!Serves(entry, model)) continue;
    const std::optional<float> snr_db = entry.snr_db();
    RETURN_IF_ERROR(InContext(std::format("the entry for model {:?} at {} dB", model.name,
                                          snr_db ? std::format("{:g}", *snr_db) : "any"),
                              Rehearse(entry, model, engine, options)));
  }
  return absl::OkStatus();
}

}  // namespace earmark::server
