#include "server/cli/serve.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <malloc.h>

#include "server/base/log.h"
#include "server/rpc/rpc_server.h"
#include "server/service/service.h"
#include "server/store/open.h"

namespace earmark::server {
namespace {

// Threads inherit the mask, so this must come before any is started.
sigset_t BlockSignals() {
  // A lost log reader, or a limit on the size of files, is to fail a write and not end the server.
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int awaited : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, awaited);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Left alone, glibc learns from large blocks to keep ever larger ones once they are freed, so that
// each thread would hold on to the memory of its longest recording. It would also reserve 64 MiB of
// address space for each of gRPC's idle threads.
void KeepHeapSmall(int workers) {
  mallopt(M_ARENA_MAX, workers + 1);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

// Neither a busy worker nor gRPC's own shutdown can be cut short otherwise. All that was
// acknowledged is on disk.
void ExitAfter(std::chrono::seconds time) {
  std::thread([time] {
    std::this_thread::sleep_for(time);
    Log(LogLevel::kWarning, "exiting without waiting any longer");
    std::_Exit(EXIT_SUCCESS);
  }).detach();
}

absl::Status CheckProtected(const ListenAddress& address, const Flags& flags) {
  const bool has_tls = !flags.tls.certificate_chain.empty();
  const bool has_keys = !flags.keys.empty();
  if (address.IsLoopback() || (has_tls && has_keys)) return absl::OkStatus();
  const std::string risk = std::format(
      "{} is beyond loopback, and anyone who reaches it could {}", address.ToString(),
      has_keys ? "listen in on voices and keys" : "enrol, verify, export and delete speakers");
  if (flags.allow_unprotected_network_access) {
    Log(LogLevel::kWarning, risk);
    return absl::OkStatus();
  }
  return Error(kInvalidOption,
               "{}. Give --tls-cert, --tls-key and --keys (see add-key --help), or else "
               "--allow-unprotected-network-access",
               risk);
}

absl::StatusOr<std::optional<ListenAddress>> OptionalAddress(std::string_view flag,
                                                             const std::string& text) {
  if (text.empty()) return std::nullopt;
  return InContext(flag, ListenAddress::Parse(text));
}

absl::StatusOr<RpcOptions> RpcOptionsOf(const Flags& flags) {
  using std::chrono::seconds;
  RpcOptions options{.admission = {.capacity = {.workers = flags.workers,
                                                .waiting_jobs = flags.max_waiting,
                                                .waiting_bytes = static_cast<std::size_t>(
                                                    flags.max_waiting_mib << 20)},
                                   .max_open_calls = flags.max_open_calls,
                                   .max_stream_bytes = flags.max_stream_mib << 20,
                                   .max_idle = seconds(flags.max_idle_seconds)},
                     .max_connection_age = seconds(flags.max_connection_age_seconds),
                     .shutdown_delay = seconds(flags.shutdown_delay_seconds),
                     .drain_time = seconds(flags.drain_seconds)};
  ASSIGN_OR_RETURN(options.address, InContext("--listen", ListenAddress::Parse(flags.listen)));
  RETURN_IF_ERROR(CheckProtected(options.address, flags));
  ASSIGN_OR_RETURN(options.health_address, OptionalAddress("--health-listen", flags.health_listen));
  return options;
}

EngineOptions EngineOptionsOf(const Flags& flags) {
  // An idle server must have room for both sides of any trial.
  const std::int64_t both_sides = 2 * (std::llround(flags.limits.audio.max_seconds) + 1);
  return {
      .audio_limits = flags.limits.audio,
      .bypass_snr_db = flags.bypass_snr_db,
      .decoded_seconds = std::make_shared<Budget>(std::max(flags.max_decoded_seconds, both_sides))};
}

// What SIGHUP reads again. Each part is replaced whole, or stays as it was.
struct Reloadable {
  absl::Status ReadKeys() {
    if (flags.keys.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(Keyring read, Keyring::Read(flags.keys));
    keyring.Set(std::make_shared<Keyring>(std::move(read)));
    return absl::OkStatus();
  }

  absl::Status ReadTls() {
    if (flags.tls.certificate_chain.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(TlsFiles read, TlsFiles::Read(flags.tls));
    tls.Set(std::make_shared<TlsFiles>(std::move(read)));
    return absl::OkStatus();
  }

  [[nodiscard]] absl::StatusOr<Engine> ReadModels() const {
    return Engine::Load(flags.models, engine_options);
  }

  void Reload(Service& service, Metrics& metrics) {
    const auto report = [&](std::string_view part, const absl::Status& outcome) {
      metrics.CountReload(part, outcome.ok());
      Log(outcome.ok() ? LogLevel::kInfo : LogLevel::kError,
          outcome.ok() ? "reloaded" : "not reloaded, so the old files go on serving",
          {{"part", part}, {"error", MessageOf(outcome)}});
    };
    if (keyring.Get()) report("keys", ReadKeys());
    if (tls.Get()) report("tls", ReadTls());
    absl::StatusOr<Engine> engine = ReadModels();
    const absl::Status outcome = engine.status();
    if (engine.ok()) service.Replace(*std::move(engine));
    report("models", outcome);
  }

  const Flags& flags;
  const EngineOptions engine_options = EngineOptionsOf(flags);
  Replaceable<const Keyring> keyring;
  Replaceable<const TlsFiles> tls;
};

}  // namespace

absl::Status Serve(const Flags& flags) {
  const sigset_t signals = BlockSignals();
  KeepHeapSmall(flags.workers);
  ASSIGN_OR_RETURN(const RpcOptions options, RpcOptionsOf(flags));
  ASSIGN_OR_RETURN(const std::optional<ListenAddress> metrics_address,
                   OptionalAddress("--metrics-listen", flags.metrics_listen));
  if (flags.store.empty()) return Error(kInvalidOption, "there is no home folder, so give --store");

  Reloadable files{.flags = flags};
  RETURN_IF_ERROR(files.ReadKeys());
  RETURN_IF_ERROR(files.ReadTls());
  ASSIGN_OR_RETURN(Engine engine, files.ReadModels());
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> store, OpenStore(flags.store));
  Service service(std::move(engine), *store, flags.limits);
  Metrics metrics;
  ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                   RpcServer::Start({service, metrics, files.keyring, files.tls}, options));
  Metrics::Page page;
  if (metrics_address) {
    ASSIGN_OR_RETURN(page, metrics.Serve(*metrics_address, [&] { return server->occupancy(); }));
  }
  const std::optional<ListenAddress>& health = server->options().health_address;
  Log(LogLevel::kInfo, "started",
      {{"models", flags.models},
       {"store", NameOfStore(flags.store)},
       {"workers", flags.workers},
       {"metrics", metrics_address ? page.address.ToString() : ""},
       {"health", health ? health->ToString() : ""}});
  Log(LogLevel::kInfo, "listening on " + server->options().address.ToString());

  while (true) {
    malloc_trim(0);  // Loading frees more than it keeps, and calls leave gaps in the heap.
    constexpr timespec kTrimInterval{.tv_sec = 5};
    const int signal = sigtimedwait(&signals, nullptr, &kTrimInterval);
    if (signal < 0) continue;
    if (signal != SIGHUP) {
      Log(LogLevel::kInfo, std::format("stopping on SIG{}", sigabbrev_np(signal)));
      ExitAfter(options.shutdown_delay + options.drain_time + std::chrono::seconds(5));
      return absl::OkStatus();
    }
    files.Reload(service, metrics);
  }
}

}  // namespace earmark::server
