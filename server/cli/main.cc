#include <csignal>
#include <cstdlib>
#include <cstring>

#include <malloc.h>

#include "core/engine/engine.h"
#include "server/cli/flags.h"
#include "server/rpc/log.h"
#include "server/rpc/rpc_server.h"
#include "server/service/service.h"
#include "server/store/sqlite_store.h"

namespace earmark::server {
namespace {

// Threads inherit the mask, so this must come before any is started.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

absl::StatusOr<ListenAddress> PermittedAddress(const Flags& flags) {
  ASSIGN_OR_RETURN(ListenAddress address, ListenAddress::Parse(flags.listen));
  if (address.IsLoopback()) return address;
  if (!flags.allow_unprotected_network_access) {
    return Error(kInvalidOption,
                 "{} is beyond loopback, and this server has no TLS or authentication. Listen on "
                 "127.0.0.1 behind a proxy that has, or pass --allow-unprotected-network-access",
                 flags.listen);
  }
  Log(LogLevel::kWarning, "anyone who can reach {} can listen in, enrol and verify", flags.listen);
  return address;
}

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& location) {
  // Not quoted, because a URL may hold a password.
  if (location.contains("://")) return Error(kInvalidOption, "--store must be a file, not a URL");
  return OpenSqliteStore(location);
}

absl::Status WarnOfUnusable(NoiseCatalog& noises) {
  ASSIGN_OR_RETURN(const std::vector<v1::NoiseModel> all, noises.List());
  for (const v1::NoiseModel& noise : all) {
    if (noise.problem().empty()) continue;
    Log(LogLevel::kWarning, "noise model {:?} is unusable: {}", noise.name(), noise.problem());
  }
  return absl::OkStatus();
}

// Left alone, glibc learns from large blocks to keep ever larger ones once they are freed, so that
// each thread would hold on to the memory of its longest recording.
void ReturnLargeBlocksWhenFreed() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

absl::Status Serve(const Flags& flags) {
  const sigset_t stop_signals = BlockStopSignals();
  ReturnLargeBlocksWhenFreed();
  ASSIGN_OR_RETURN(const ListenAddress address, PermittedAddress(flags));
  ASSIGN_OR_RETURN(const Engine engine,
                   Engine::Load(flags.models, {.audio_limits = flags.limits.audio,
                                               .bypass_snr_db = flags.bypass_snr_db}));
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, OpenStore(flags.store));
  NoiseCatalog noises(engine, *store, flags.limits.noise);
  RETURN_IF_ERROR(WarnOfUnusable(noises));
  malloc_trim(0);  // Loading frees more than it keeps.

  const SpeakerService service(engine, *store, noises, flags.limits);
  const Capacity capacity{.workers = flags.workers,
                          .waiting_jobs = flags.max_waiting,
                          .waiting_bytes = flags.max_waiting_mib << 20};
  ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                   RpcServer::Start(service, {.address = address, .capacity = capacity}));
  Log(LogLevel::kInfo, "models: {}; store: {}; workers: {}", flags.models, flags.store,
      flags.workers);
  Log(LogLevel::kInfo, "listening on {}", server->address().ToString());

  int signal = 0;
  sigwait(&stop_signals, &signal);
  Log(LogLevel::kInfo, "stopping on SIG{}", sigabbrev_np(signal));
  return absl::OkStatus();
}

}  // namespace
}  // namespace earmark::server

int main(int argc, char** argv) {
  namespace server = earmark::server;
  const std::expected<server::Flags, int> flags = server::ParseFlags(argc, argv);
  if (!flags) return flags.error();
  const absl::Status outcome = server::Serve(*flags);
  if (outcome.ok()) return EXIT_SUCCESS;
  server::WriteLog(server::LogLevel::kError, earmark::MessageOf(outcome));
  return server::kExitFailure;
}
