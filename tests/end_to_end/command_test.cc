// The main job, through the `earmark` program.
#include <filesystem>
#include <format>

#include "core/audio/wav.h"
#include "earmark/v1/earmark.pb.h"
#include "tests/end_to_end/fixture.h"
#include "tests/support/sounds.h"

namespace earmark {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Commands : public EndToEnd {
 protected:
  const std::string allison = Recording(Voice::kAllison, 12, 1);
};

TEST_F(Commands, AcceptTheSpeakerAndRejectImpostors) {
  EnrollAllison();
  EXPECT_THAT(Earmark({"verify", "allison", allison}), Exits(kSuccess, "ACCEPT"));
  for (const Voice impostor : {Voice::kCarlo, Voice::kRussian}) {
    EXPECT_THAT(Earmark({"verify", "allison", Recording(impostor, 12)}),
                Exits(kRejected, "REJECT"));
  }
}

// The default rate just lets this woman in; see docs/accuracy.md.
TEST_F(Commands, RejectASimilarVoiceAtAStricterRate) {
  EnrollAllison();
  const auto strictly = [&](const std::string& file) {
    return Earmark({"verify", "allison", file, "--false-accept-rate", "0.001"});
  };
  EXPECT_THAT(strictly(allison), Exits(kSuccess, "ACCEPT"));
  EXPECT_THAT(strictly(Recording(Voice::kJune, 12)), Exits(kRejected, "REJECT"));
}

TEST_F(Commands, PrintJsonWithTheProtosFieldNamesWhereverTheFlagStands) {
  EnrollAllison();
  const Outcome outcome = Earmark({"--json", "verify", "allison", allison});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(R"("decision":"ACCEPT")"), HasSubstr("speech_seconds"),
                                 HasSubstr("noise_model"), HasSubstr("iterations")));
  EXPECT_EQ(outcome.err, "");
  const auto verdict = FromJson<v1::Verdict>(outcome);
  EXPECT_GT(verdict.score(), verdict.threshold());
  EXPECT_EQ(Earmark({"verify", "allison", allison, "--json", "--server", address}).out,
            outcome.out);
}

TEST_F(Commands, ScoreAStoredSpeakerAFileAndAVoiceprintAlike) {
  EnrollAllison();
  const std::string enrolment = Recording(Voice::kAllison, 30);
  const std::string saved = folder.path() / "allison.voiceprint";
  ASSERT_THAT(Earmark({"extract", enrolment, "--output", saved}), Exits(kSuccess, "1 recording"));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(saved).permissions(), perms::owner_read | perms::owner_write);

  const auto stored = FromJson<v1::Verdict>(Earmark({"verify", "allison", allison, "--json"}));
  ASSERT_TRUE(stored.has_score());
  for (const std::string& known : {enrolment, saved}) {
    const Outcome compared = Earmark({"compare", known, "-", "--json"}, allison);
    EXPECT_NEAR(FromJson<v1::Verdict>(compared).score(), stored.score(), 1e-3) << known;
  }
}

TEST_F(Commands, VerifyABareVector) {
  EnrollAllison();
  const auto verify_vector_of = [&](const std::string& recording) {
    const auto made = FromJson<v1::ExtractResponse>(Earmark({"extract", recording, "--json"}));
    std::string text;
    for (const float value : made.voiceprint().recordings().at(0).vectors().at(0).values()) {
      text += std::to_string(value) + '\n';
    }
    return Earmark(
        {"verify", "allison", File("probe.vector", text), "--speech-seconds", "10", "--snr", "40"});
  };
  EXPECT_THAT(verify_vector_of(allison), Exits(kSuccess, "ACCEPT"));
  EXPECT_THAT(verify_vector_of(Recording(Voice::kCarlo, 12)), Exits(kRejected, "REJECT"));
}

TEST_F(Commands, TakeHeaderlessAudioByExtensionOrFlag) {
  EnrollAllison();
  for (const auto& [name, muxer, rate] : {std::tuple{"g722", "g722", "16000"},
                                          {"ulaw", "mulaw", "8000"},
                                          {"alaw", "alaw", "8000"},
                                          {"pcm_s16le", "s16le", "22050"},
                                          {"pcm_f32le", "f32le", "48000"}}) {
    const std::string file = folder.path() / (std::string("call.") + muxer);
    ASSERT_EQ(Process({"ffmpeg", "-i", allison, "-ar", rate, "-f", muxer, file}).Wait().status, 0);
    const Outcome named = Earmark({"verify", "allison", file, "--sample-rate-hz", rate});
    EXPECT_THAT(named, Exits(kSuccess, "ACCEPT")) << name;
    EXPECT_EQ(
        Earmark({"verify", "allison", "-", "--format", name, "--sample-rate-hz", rate}, file).out,
        named.out);
  }
}

TEST_F(Commands, PassEveryOptionOfATrialOn) {
  const std::string noisy =
      File("noisy.wav", EncodeWav(InHiss(Speech(Voice::kAllison, 12), 5)).value());
  const auto model = FromJson<v1::ServerInfo>(Earmark({"info", "--json"})).models().at(1);
  const std::string& noise = model.noise_models().at(model.noise_models_size() - 1);
  const auto compare = [&](const char* rate) {
    return FromJson<v1::Verdict>(Earmark(
        {"compare", allison, noisy, "--json", "--model", model.name(), "--compensation",
         "IMAP-Kabsch", "--iterations", "2", "--noise-model", noise, "--false-accept-rate", rate}));
  };
  const v1::Verdict strict = compare("0.001");
  EXPECT_EQ(strict.model(), model.name());
  EXPECT_EQ(strict.compensation().method(), v1::Compensation::IMAP_KABSCH);
  EXPECT_EQ(strict.compensation().iterations(), 2);
  EXPECT_EQ(strict.compensation().noise_model(), noise);
  EXPECT_GT(strict.threshold(), compare("0.1").threshold());
  StartServer({"--bypass-snr-db", "-20"});
  EXPECT_EQ(compare("0.1").compensation().method(), v1::Compensation::NONE);
}

TEST_F(Commands, VerifyAgainstAVoiceprintFileWholeOrAsAStream) {
  const std::string saved = folder.path() / "kept";
  ASSERT_EQ(Earmark({"extract", Recording(Voice::kAllison, 30), "-o", saved}).status, kSuccess);
  const Outcome whole = Earmark({"verify", "--voiceprint", saved, allison});
  EXPECT_THAT(whole, Exits(kSuccess, "ACCEPT"));

  const Outcome streamed =
      Earmark({"verify", "--voiceprint", saved, "-", "--stream", "--wait-for-end"}, allison);
  EXPECT_EQ(streamed.out, whole.out + "  decided on all 12.0 s\n");
  EXPECT_THAT(streamed.err, HasSubstr("After 8 s: score"));
  EXPECT_THAT(Earmark({"verify", "--voiceprint", saved, Recording(Voice::kCarlo, 30), "--stream"}),
              Exits(kRejected, "decided early"));
  EXPECT_THAT(Earmark({"verify", "nobody", allison, "--stream"}), Exits(kFailed, "NOT_FOUND"));
  EXPECT_THAT(Earmark({"verify", "--voiceprint", saved, folder.path(), "--stream"}),
              Exits(kFailed, "cannot read it"));
}

TEST_F(Commands, IdentifyASpeakerOrNoneOfThem) {
  const std::string carlo = Recording(Voice::kCarlo, 12, 1);
  EXPECT_THAT(Earmark({"identify", carlo}), Exits(kRejected, "none of them, among 0"));
  EnrollAllison();
  EXPECT_THAT(Earmark({"identify", carlo}), Exits(kRejected, "none of them, among 1"));
  ASSERT_EQ(Earmark({"enroll", "carlo", Recording(Voice::kCarlo, 30)}).status, kSuccess);
  EXPECT_THAT(Earmark({"identify", carlo}), Exits(kSuccess, "ACCEPT: carlo, among 2"));
  EXPECT_THAT(Earmark({"identify", carlo, "--among", "allison"}), Exits(kRejected, "among 1"));
  EXPECT_THAT(Earmark({"identify", carlo, "--among", "bob"}), Exits(kFailed, "NOT_FOUND"));
  EXPECT_THAT(Earmark({"identify", carlo, "--max-candidates", "0"}),
              Exits(kFailed, "max_candidates"));
  EXPECT_THAT(Earmark({"identify", carlo, "--compensation", "none"}),
              Exits(kFailed, "only with speaker_ids"));
  EXPECT_THAT(Earmark({"identify", File("silent.wav", SilentWav())}),
              Exits(kInconclusive, "NO_SPEECH"));
  const auto top =
      FromJson<v1::IdentifyResponse>(Earmark({"identify", carlo, "--max-candidates=1", "--json"}));
  EXPECT_EQ(top.candidates_size(), 1);
}

TEST_F(Commands, ScoreManyAgainstMany) {
  const std::string carlo = Recording(Voice::kCarlo, 12);
  const std::string silent = File("silent.wav", SilentWav());
  const Outcome outcome = Earmark({"score", allison, silent, "--against", carlo, allison});
  const auto one = FromJson<v1::Verdict>(Earmark({"compare", carlo, allison, "--json"}));
  const std::string first = std::format("{} {} ", carlo, allison);
  ASSERT_THAT(outcome.out, testing::StartsWith(first));
  EXPECT_NEAR(std::stod(outcome.out.substr(first.size())), one.score(), 1e-2);
  EXPECT_THAT(outcome, Exits(kSuccess, std::format("{} {} nan\n", allison, silent)));
  EXPECT_THAT(outcome.err, HasSubstr(silent + ": "));
  StartServer({"--max-batch-scores", "3"});
  EXPECT_THAT(Earmark({"score", allison, carlo, "--against", carlo, allison}),
              Exits(kFailed, "BATCH_TOO_LARGE"));
}

TEST_F(Commands, RefuseToEnrolAnotherVoiceUnlessToldToReplace) {
  EnrollAllison();
  const std::string carlo = Recording(Voice::kCarlo, 20);
  EXPECT_THAT(Earmark({"enroll", "allison", allison, carlo}), Exits(kFailed, carlo + ": it is"));
  EXPECT_THAT(Earmark({"enroll", "new", allison, carlo}), Exits(kFailed, "ANOTHER_VOICE"));
  EXPECT_THAT(Earmark({"speakers", "list"}), Exits(kSuccess, "allison\t1 recording\t"));
  EXPECT_THAT(Earmark({"enroll", "allison", carlo, "--replace"}), Exits(kSuccess, "1 recording"));
  EXPECT_THAT(Earmark({"verify", "allison", allison}), Exits(kRejected, "REJECT"));
  EXPECT_THAT(Earmark({"speakers", "show", "allison"}), Exits(kSuccess, "failed attempts: 1"));
  EXPECT_THAT(Earmark({"speakers", "unlock", "allison"}), Exits(kSuccess, "failed attempts: 0"));
  EXPECT_THAT(Earmark({"speakers", "delete", "allison"}), Exits(kSuccess, "erased"));
  EXPECT_THAT(Earmark({"speakers", "show", "allison"}), Exits(kFailed, "SPEAKER_NOT_FOUND"));
}

TEST_F(Commands, SayWhatToDoAboutASpeakerOfAnotherExtractor) {
  ASSERT_EQ(Earmark({"enroll", "allison", allison, "--model", "wideband"}).status, kSuccess);
  const std::string exported = File("all.jsonl", Earmark({"speakers", "export"}).out);
  StartServer({"--models", ModelFile("narrowband")});
  EXPECT_THAT(Earmark({"verify", "allison", allison}), Exits(kFailed, "enrol again"));
  EXPECT_THAT(Earmark({"speakers", "import", File("none.jsonl", "")}),
              Exits(kFailed, "no speaker"));
  EXPECT_THAT(Earmark({"speakers", "import", exported}), Exits(kFailed, "line 1: the voiceprint"));
  EXPECT_THAT(Earmark({"speakers", "show", "allison"}), Exits(kSuccess, "enrol them again"));
  EXPECT_THAT(Earmark({"identify", allison}), Exits(kInconclusive, "NO_SHARED_MODEL"));
  EXPECT_THAT(Earmark({"enroll", "allison", allison}), Exits(kSuccess, "2 recordings"));
  EXPECT_THAT(Earmark({"verify", "allison", allison}), Exits(kSuccess, "ACCEPT"));
}

TEST_F(Commands, ExplainTheirUse) {
  EXPECT_THAT(Earmark({"--help"}), Exits(kSuccess, "earmark verify alice"));
  EXPECT_THAT(Earmark({"compare", "--help"}), Exits(kSuccess, "Examples"));
  for (const char* id : {"--help", "-h", "--version"}) {
    EXPECT_THAT(Earmark({"verify", id, allison}), Exits(kFailed, "")) << id;
  }
  for (const Words& mistake : std::vector<Words>{{},
                                                 {"frobnicate"},
                                                 {"noise"},
                                                 {"noise", "add"},
                                                 {"verify", "allison"},
                                                 {"verify", "allison", allison, allison},
                                                 {"compare", allison},
                                                 {"compare", allison, allison, allison},
                                                 {"enroll", "\xFF", allison},
                                                 {"info", "--no-such-flag"}}) {
    EXPECT_THAT(Earmark(mistake), Exits(kFailed, "--help")) << testing::PrintToString(mistake);
  }
  EXPECT_THAT(Earmark({"extract", folder.path() / "absent.wav"}),
              Exits(kFailed, "absent.wav: cannot read it: No such file"));
  EXPECT_THAT(Earmark({"compare", "-", "-"}, allison), Exits(kFailed, "only once"));
}

}  // namespace
}  // namespace earmark
