// Keys, roles, tenants, TLS and the audit log.
#include <filesystem>
#include <format>
#include <map>

#include "core/base/files.h"
#include "tests/end_to_end/fixture.h"

namespace earmark {
namespace {

using absl::StatusCode;
using client::Client;
using testing::HasSubstr;
using testing::Not;

// The reason for which each method fails, or "", when it is aimed at this speaker and voice.
std::map<std::string, std::string> TryEveryMethod(const Client& client, const std::string& id,
                                                  const v1::Input& voice) {
  const auto reason = [](const auto& result) { return result ? "" : result.error().reason; };
  const auto stream = client.StreamVerify(About<v1::StreamVerifyRequest::Config>(id));
  stream->Close();
  v1::IdentifyRequest among = Identifying(voice);
  among.add_speaker_ids(id);
  std::map<std::string, std::string> reasons{
      {"StreamVerify", reason(stream->Read())},
      {"Verify", reason(client.Verify(Verifying(id, voice)))},
      {"Compare", reason(client.Compare({}))},
      {"Extract", reason(client.Extract({}))},
      {"BatchScore", reason(client.BatchScore({}))},
      {"Identify", reason(client.Identify(among))},
      {"GetSpeaker", reason(client.GetSpeaker(About<v1::GetSpeakerRequest>(id)))},
      {"ListSpeakers", reason(client.ListSpeakers({}))},
      {"UnlockSpeaker", reason(client.UnlockSpeaker(About<v1::UnlockSpeakerRequest>(id)))},
      {"DeleteSpeaker", reason(client.DeleteSpeaker(About<v1::DeleteSpeakerRequest>(id)))},
      {"ExportSpeakers", reason(client.ExportSpeakers({}))},
      {"ImportSpeakers", reason(client.ImportSpeakers({}))},
      {"Enroll", reason(client.Enroll({}))},
      {"ListNoiseModels", reason(client.ListNoiseModels())},
      {"CreateNoiseModel", reason(client.CreateNoiseModel({}))},
      {"DeleteNoiseModel", reason(client.DeleteNoiseModel({}))},
      {"GetServerInfo", reason(client.GetServerInfo())}};
  EXPECT_EQ(reasons.size(), v1::Speaker::descriptor()->file()->service(0)->method_count());
  return reasons;
}

Words MethodsThatGive(const std::string& wanted,
                      const std::map<std::string, std::string>& reasons) {
  Words methods;
  for (const auto& [method, reason] : reasons) {
    if (reason == wanted) methods.push_back(method);
  }
  return methods;
}

class Keys : public EndToEnd {
 protected:
  void SetUp() override {
    StartServer({"--keys", keys, "--max-failed-attempts", "2"});
    crowd = CrowdFor(Connect(admin));
    ASSERT_THAT(Connect(admin).Enroll(Enrolling("ann", crowd.Voice(1), "id")), Succeeds());
  }

  std::string AddKey(const std::string& name, const char* tenant, const char* role) const {
    const Outcome made =
        RunServer({"add-key", name, "--keys", keys, "--tenant", tenant, "--role", role});
    EXPECT_EQ(made.status, kSuccess) << made.err;
    return made.out.substr(0, made.out.find('\n'));
  }

  const std::string keys = folder.path() / "keys";
  const std::string admin = AddKey("boss", "shop", "admin");
  const std::string enroller = AddKey("desk", "shop", "enroll");
  const std::string verifier = AddKey("door", "shop", "verify");
  const std::string outsider = AddKey("rival", "bank", "admin");
  Crowd crowd;
};

TEST_F(Keys, AreNeededForEveryMethodAndKeepToTheirRoles) {
  for (const std::string& key : Words{"", "earmark_0000", admin + "0"}) {
    EXPECT_THAT(TryEveryMethod(Connect(key), "ann", crowd.Voice(1)),
                testing::Each(testing::Pair(testing::_, "UNKNOWN_CALLER")));
  }
  const auto denied = [&](const std::string& key) {
    return MethodsThatGive("ROLE_TOO_LOW", TryEveryMethod(Connect(key), "ann", crowd.Voice(1)));
  };
  Words beyond{"CreateNoiseModel", "DeleteNoiseModel", "DeleteSpeaker",
               "ExportSpeakers",   "ImportSpeakers",   "UnlockSpeaker"};
  EXPECT_EQ(denied(enroller), beyond);
  beyond.append_range(Words{"Enroll", "GetSpeaker", "Identify", "ListSpeakers"});
  EXPECT_THAT(denied(verifier), testing::UnorderedElementsAreArray(beyond));
  EXPECT_EQ(denied(admin), Words());
  EXPECT_THAT(Connect("two\nlines").GetServerInfo(), FailsAs(StatusCode::kInvalidArgument, ""));
}

TEST_F(Keys, ReachNoOtherTenantsSpeakers) {
  const Client ours = Connect(admin);
  const Client theirs = Connect(outsider);
  ASSERT_THAT(ours.Verify(Verifying("ann", crowd.Opposite(1))), Decides(v1::Verdict::REJECT));
  ASSERT_THAT(ours.Identify(Identifying(crowd.Voice(1))), Decides(v1::Verdict::ACCEPT));
  const auto state = [&] {
    return ours.ExportSpeakers({}).value().DebugString() +
           ours.ListSpeakers({}).value().DebugString();
  };
  const std::string before = state();

  EXPECT_EQ(MethodsThatGive("SPEAKER_NOT_FOUND", TryEveryMethod(theirs, "ann", crowd.Voice(1))),
            (Words{"DeleteSpeaker", "GetSpeaker", "Identify", "StreamVerify", "UnlockSpeaker",
                   "Verify"}));
  EXPECT_EQ(theirs.ListSpeakers({}).value().speakers_size(), 0);
  EXPECT_EQ(theirs.ExportSpeakers({}).value().speakers_size(), 0);
  EXPECT_EQ(theirs.Identify(Identifying(crowd.Voice(1))).value().compared_count(), 0);

  // The same ids are theirs to use, lock, overwrite and delete.
  EXPECT_EQ(theirs.Enroll(Enrolling("ann", crowd.Voice(2), "id")).value().recording_count(), 1);
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(theirs.Verify(Verifying("ann", crowd.Opposite(2))));
  v1::ImportSpeakersRequest import;
  *import.mutable_speakers() = theirs.ExportSpeakers({}).value().speakers();
  import.mutable_speakers(0)->mutable_voiceprint()->add_recordings();
  import.set_replace(true);
  EXPECT_EQ(theirs.ImportSpeakers(import).value().replaced_count(), 1);
  EXPECT_EQ(state(), before);
  EXPECT_THAT(TryEveryMethod(theirs, "ann", crowd.Voice(2)).at("DeleteSpeaker"), "");
  EXPECT_EQ(state(), before);
  EXPECT_THAT(ours.Identify(Identifying(crowd.Voice(1))), Decides(v1::Verdict::ACCEPT));
}

TEST_F(Keys, ThatOnlyVerifyGetNoAttemptForFree) {
  const Client door = Connect(verifier);
  // A score between the thresholds of the laxest rate and of the default one.
  v1::CompareRequest lax;
  *lax.mutable_enrolment() = crowd.Voice(1);
  for (int stranger = 2;; ++stranger) {
    *lax.mutable_probe() = crowd.Voice(stranger);
    lax.clear_options();
    if (door.Compare(lax).value().decision() == v1::Verdict::ACCEPT) continue;
    lax.mutable_options()->set_false_accept_rate(0.5);
    if (door.Compare(lax).value().decision() == v1::Verdict::ACCEPT) break;
  }
  v1::VerifyRequest verify = Verifying("ann", lax.probe());
  *verify.mutable_options() = lax.options();
  EXPECT_THAT(door.Verify(verify), Decides(v1::Verdict::ACCEPT));

  auto config = About<v1::StreamVerifyRequest::Config>("ann");
  config.set_wait_for_end(true);
  const auto stream = door.StreamVerify(config);
  stream->Write(Wav(Voice::kJune, 5));
  ASSERT_THAT(stream->Read(), Succeeds());
  const v1::StreamVerifyResponse::Interim interim = stream->Read().value().interim();
  EXPECT_TRUE(interim.has_quality());
  EXPECT_FALSE(interim.has_score());
  EXPECT_THAT(door.Verify(verify), FailsAs(StatusCode::kResourceExhausted, "TOO_MANY_ATTEMPTS"));
}

TEST_F(Keys, AreNamedInTheAuditLogWhichHoldsNoSecret) {
  const std::string id = R"(a"},{"message":"forged)";
  v1::Input absurd = crowd.Voice(1);
  absurd.mutable_vector()->set_values(0, 7654321);
  EXPECT_THAT(Connect(enroller).Enroll(Enrolling(id, crowd.Voice(1))), Succeeds());
  EXPECT_THAT(Connect(verifier).Verify(Verifying("ann", crowd.Voice(1))), Succeeds());
  EXPECT_THAT(Connect(verifier).Verify(Verifying("ann", absurd)), Not(Succeeds()));
  EXPECT_THAT(Connect(admin).ExportSpeakers({}), Succeeds());
  EXPECT_THAT(Connect(admin).DeleteSpeaker(About<v1::DeleteSpeakerRequest>("ann")), Succeeds());
  EXPECT_THAT(Connect(admin + "0").GetServerInfo(), Not(Succeeds()));

  const std::string log = server->Stop(SIGTERM).err;
  const Outcome audit = Process({"jq", "-r",
                                 R"(select(.message == "audit") | [.caller, .tenant, .method, )"
                                 R"(.speakers[], .decision // .code] | join(" "))",
                                 File("log", log)})
                            .Wait();
  EXPECT_EQ(audit.status, 0) << audit.err;
  EXPECT_EQ(audit.out, std::format("boss shop Enroll ann OK\ndesk shop Enroll {0} OK\n"
                                   "door shop Verify ann ACCEPT\n"
                                   "door shop Verify ann INVALID_ARGUMENT\n"
                                   "boss shop ExportSpeakers ann {0} OK\n"
                                   "boss shop DeleteSpeaker ann OK\n",
                                   id));
  for (const std::string& secret : Words{admin, enroller, verifier, "7654321"}) {
    EXPECT_THAT(log, Not(HasSubstr(secret)));
  }
}

TEST_F(Keys, AreReloadedUnlessTheirFileIsBad) {
  const std::string late = AddKey("late", "shop", "verify");
  EXPECT_THAT(Connect(late).GetServerInfo(), Not(Succeeds()));
  const std::string lines = ReadFile(keys).value();
  File("keys", lines.substr(lines.find('\n')));
  Reload();
  EXPECT_THAT(Earmark({"info", "--api-key-file", File("late", late + "\r\n")}),
              Exits(kSuccess, "Model"));
  EXPECT_THAT(Connect(admin).GetServerInfo(),
              FailsAs(StatusCode::kUnauthenticated, "UNKNOWN_CALLER"));

  File("keys", "half a line");
  Reload();
  EXPECT_THAT(server->ErrorsSoFar(), HasSubstr("keys, line 1"));
  EXPECT_THAT(Connect(late).GetServerInfo(), Succeeds());
  EXPECT_THAT(Earmark({"info"}), Exits(kFailed, "--api-key-file"));
  EXPECT_THAT(RunServer({"--keys", keys}), Exits(kFailed, "line 1"));
}

class Tls : public Keys {
 protected:
  void SetUp() override {
    for (const char* name : {"server", "kiosk", "stranger"}) Certify(name);
    File("keys", ReadFile(keys).value() + "kiosk shop verify certificate:kiosk\n");
    File("clients.pem",
         ReadFile(Path("kiosk.pem")).value() + ReadFile(Path("stranger.pem")).value());
    StartServer({"--keys", keys, "--tls-cert", Path("server.pem"), "--tls-key", Path("server.key"),
                 "--tls-client-ca", Path("clients.pem")});
  }

  std::string Path(const std::string& name) const { return folder.path() / name; }

  // Makes NAME.pem, which signs itself, and NAME.key.
  void Certify(const std::string& name) const {
    const std::string subject = name == "server" ? "IP:127.0.0.1" : "DNS:" + name;
    const Outcome made =
        Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                 "-noenc", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + subject, "-out",
                 Path(name + ".pem"), "-keyout", Path(name + ".key")})
            .Wait();
    ASSERT_EQ(made.status, 0) << made.err;
  }

  Outcome Trusting(const std::string& authority) const {
    return Earmark({"info", "--tls-ca", authority, "--api-key-file", File("key", verifier)});
  }

  Outcome Showing(const std::string& name, Words command = {"info"}) const {
    command.append_range(Words{"--tls-ca", Path("server.pem"), "--tls-client-cert",
                               Path(name + ".pem"), "--tls-client-key", Path(name + ".key")});
    return Earmark(command);
  }
};

TEST_F(Tls, LetsInAKeyOrAKnownCertificate) {
  EXPECT_THAT(Trusting(Path("server.pem")), Exits(kSuccess, "Model"));
  EXPECT_THAT(Trusting(Path("kiosk.pem")), Exits(kFailed, "--tls-ca"));
  EXPECT_THAT(Earmark({"info", "--api-key-file", Path("key")}), Exits(kFailed, "--tls"));
  EXPECT_THAT(Earmark({"info", "--tls-ca", Path("server.pem")}), Exits(kFailed, "UNKNOWN_CALLER"));
  EXPECT_THAT(Earmark({"info", "--tls-client-cert", Path("kiosk.pem")}),
              Exits(kFailed, "together"));

  EXPECT_THAT(Showing("kiosk"), Exits(kSuccess, "Model"));
  EXPECT_THAT(Showing("kiosk", {"speakers", "list"}), Exits(kFailed, "ROLE_TOO_LOW"));
  EXPECT_THAT(Showing("stranger"), Exits(kFailed, "UNKNOWN_CALLER"));
  Certify("kiosk");  // The same name, from an authority that the server does not know.
  EXPECT_EQ(Showing("kiosk").status, kFailed);
}

TEST_F(Tls, TakesUpNewFilesUnlessTheyAreBad) {
  const std::string first = File("first.pem", ReadFile(Path("server.pem")).value());
  Certify("server");
  EXPECT_THAT(Trusting(first), Exits(kSuccess, "Model"));
  Reload();
  EXPECT_THAT(Trusting(Path("server.pem")), Exits(kSuccess, "Model"));
  EXPECT_EQ(Trusting(first).status, kFailed);

  File("server.key", ReadFile(Path("kiosk.key")).value());
  Reload();
  EXPECT_THAT(server->ErrorsSoFar(), HasSubstr("not the certificate's private key"));
  EXPECT_THAT(Trusting(Path("server.pem")), Exits(kSuccess, "Model"));
  EXPECT_THAT(RunServer({"--tls-cert", keys, "--tls-key", keys}), Exits(kFailed, "PEM"));
}

TEST_F(Tls, OrKeysAloneAreNotEnoughBeyondLoopback) {
  const auto refused = Exits(kFailed, "--allow-unprotected-network-access");
  EXPECT_THAT(RunServer({"--listen", "0.0.0.0:0", "--keys", keys}), refused);
  EXPECT_THAT(RunServer({"--listen", "0.0.0.0:0", "--tls-cert", Path("server.pem"), "--tls-key",
                         Path("server.key")}),
              refused);
}

}  // namespace
}  // namespace earmark
