#include "server/rpc/exchange.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <grpc/grpc.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include "core/base/checks.h"
#include "core/base/digest.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"
#include "server/rpc/coroutine.h"
#include "server/service/service.h"
#include "server/service/stream_session.h"

namespace earmark::server {
namespace {

using Clock = OpenCalls::Clock;

constexpr Reason kCancelled{absl::StatusCode::kCancelled, "CANCELLED"};
constexpr Reason kExpired{absl::StatusCode::kDeadlineExceeded, "DEADLINE_PASSED"};
constexpr Reason kInterrupted{absl::StatusCode::kAborted, "INTERRUPTED"};
constexpr Reason kTooSlow{absl::StatusCode::kDeadlineExceeded, "CALLER_TOO_SLOW"};
constexpr const char* kTooSlowMessage = "the server has waited too long for the caller";
constexpr const char* kRequestIdKey = "x-request-id";

absl::Status Busy() { return Error(kOverloaded, "the server is busy; try again shortly"); }

// A message may quote the caller's text, and clients drop an error whose metadata exceeds 8 KiB.
std::string Abridged(std::string_view message) {
  constexpr std::size_t kMaxBytes = 1'000;
  if (message.size() <= kMaxBytes) return std::string(message);
  std::size_t end = kMaxBytes;
  while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Not within a UTF-8 sequence.
  return std::string(message.substr(0, end)) + "...";
}

// The one way in which an error leaves the server.
grpc::Status ToGrpcStatus(const absl::Status& status) {
  google::rpc::ErrorInfo info;
  info.set_reason(ReasonOf(status));
  info.set_domain("earmark");
  google::rpc::Status details;
  details.set_code(status.raw_code());
  details.set_message(Abridged(MessageOf(status)));
  details.add_details()->PackFrom(info);
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

grpc::ByteBuffer ToBuffer(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

// Empties the buffer into one block.
class Bytes {
 public:
  explicit Bytes(grpc::ByteBuffer& buffer) {
    if (!buffer.TrySingleSlice(&slice_).ok()) buffer.DumpToSingleSlice(&slice_);
    buffer.Clear();
  }

  [[nodiscard]] std::string_view view() const {
    return {reinterpret_cast<const char*>(slice_.begin()), slice_.size()};
  }

 private:
  grpc::Slice slice_;
};

}  // namespace

// One call. It moves between a queue's thread and the workers, but is on one at a time.
class Exchanges::Exchange {
 public:
  Exchange(Exchanges& owner, const ApiMethod& method) : owner_(owner), method_(method) {
    ++owner_.unfinished_;
    context_.AsyncNotifyWhenDone(nullptr);  // IsCancelled needs it. No one waits for the event.
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { --owner_.unfinished_; }

  // Takes the calls of one method, until the server shuts down.
  static Detached Accept(Exchanges& owner, int index, grpc::ServerCompletionQueue& queue) {
    ++owner.unfinished_;
    const absl::Cleanup finish = [&] { --owner.unfinished_; };
    while (true) {
      auto call = std::make_unique<Exchange>(owner, ApiMethods()[index]);
      const bool arrived = co_await Operation([&](Continuation* tag) {
        owner.RequestAsyncBidiStreaming(index, &call->context_, &call->stream_, &queue, &queue,
                                        tag);
      });
      if (!arrived) co_return;
      if (const absl::Status admitted = call->Admit(); !admitted.ok()) {
        Finish(std::move(call), admitted);
      } else if (call->method_.answer != nullptr) {
        AnswerOnce(std::move(call));
      } else {
        Converse(std::move(call));
      }
    }
  }

 private:
  // The steps that wait. Each gives whether it succeeded.
  auto Read() {
    return Operation([this](Continuation* tag) {
      WaitForCaller();
      stream_.Read(&message_, tag);
    });
  }

  auto Write(const std::string& message) {
    return Operation([this, buffer = ToBuffer(message)](Continuation* tag) {
      WaitForCaller();
      stream_.Write(buffer, tag);
    });
  }

  auto MoveToWorker(bool may_refuse = true) {
    return Operation([this, may_refuse](Continuation* next) {
      ticket_->expiry = OpenCalls::kNever;
      const auto job = [this, next, since = Clock::now()] {
        record_.stages[std::to_underlying(Stage::kQueue)] += Clock::now() - since;
        next->Resume(true);
      };
      if (!may_refuse) return owner_.pool_.Submit(job);
      if (!owner_.pool_.TrySubmit(job, message_.Length())) next->Resume(false);
    });
  }

  static Detached AnswerOnce(std::unique_ptr<Exchange> call) {
    absl::StatusOr<std::string> response;
    if (const bool has_request = co_await call->Read(); !has_request) {
      response = call->WhyInterrupted();
    } else {
      bool may_run = call->method_.is_instant && call->message_.Length() == 0;
      if (!may_run) may_run = co_await call->MoveToWorker();
      response = may_run ? call->Answer() : Busy();
    }
    Finish(std::move(call), std::move(response));
  }

  static Detached Converse(std::unique_ptr<Exchange> call) {
    StreamSession session(*call->call_, call->owner_.stream_bytes_);
    absl::Status status;
    // An interim result costs the speaker an attempt, which only the verdict can give back.
    bool has_answered = false;
    while (status.ok()) {
      if (!session.HasWork()) {
        // A read fails alike at the caller's last message and when the call is cancelled.
        const bool has_more = co_await call->Read();
        status = has_more ? session.Receive(Bytes(call->message_).view()) : session.Close();
        status.Update(call->MayGoOn());
        continue;
      }
      if (const bool has_worker = co_await call->MoveToWorker(!has_answered); !has_worker) {
        status = Busy();
        break;
      }
      const absl::StatusOr<std::optional<v1::StreamVerifyResponse>> next = session.Advance();
      call->CollectStageTimes();
      status = next.status();
      if (!next.ok() || !next->has_value()) continue;
      const std::string response = (*next)->SerializeAsString();
      if ((*next)->has_verdict()) {
        Finish(std::move(call), response);
        co_return;
      }
      has_answered = true;
      if (const bool sent = co_await call->Write(response); !sent) status = call->WhyInterrupted();
    }
    Finish(std::move(call), status);
  }

  // The log comes first, so that no answer is ever sent without its audit line.
  static Detached Finish(std::unique_ptr<Exchange> call, absl::StatusOr<std::string> response) {
    call->Record(response.status());
    call->WaitForCaller();
    std::ignore = co_await Operation([&](Continuation* tag) {
      if (response.ok()) {
        call->stream_.WriteAndFinish(ToBuffer(*response), {}, grpc::Status::OK, tag);
      } else {
        call->stream_.Finish(ToGrpcStatus(response.status()), tag);
      }
    });
  }

  absl::Status Admit() {
    arrival_ = Clock::now();
    const std::string_view chosen = Metadata(kRequestIdKey);
    const bool is_usable = !chosen.empty() && CheckName(kInvalidOption, "", chosen).ok();
    record_.request_id = is_usable ? std::string(chosen) : RandomHex(8);
    context_.AddTrailingMetadata(kRequestIdKey, record_.request_id);

    ASSIGN_OR_RETURN(record_.caller, Authenticate());
    ASSIGN_OR_RETURN(Call call, owner_.backend_.service.Begin(method_, record_.caller,
                                                              [this] { return MayGoOn(); }));
    call_.emplace(std::move(call));
    if (!method_.is_instant && owner_.pool_.IsFull()) return Busy();
    ticket_ = owner_.open_calls_.TryOpen([this] {
      is_too_slow_ = true;
      grpc_call_cancel_with_status(context_.c_call(), GRPC_STATUS_DEADLINE_EXCEEDED,
                                   kTooSlowMessage, nullptr);
    });
    return ticket_ ? absl::OkStatus() : Busy();
  }

  [[nodiscard]] absl::StatusOr<Caller> Authenticate() const {
    const std::shared_ptr<const Keyring> keyring = owner_.backend_.keyring.Get();
    if (!keyring) return Caller::Anonymous();
    Credentials credentials{.authorization = Metadata("authorization")};
    if (const auto tls = context_.auth_context(); tls && tls->IsPeerAuthenticated()) {
      for (const grpc::string_ref& name : tls->GetPeerIdentity()) {
        credentials.certified_names.emplace_back(name.data(), name.size());
      }
    }
    return keyring->Authenticate(credentials);
  }

  [[nodiscard]] std::string_view Metadata(const char* key) const {
    const auto found = context_.client_metadata().find(key);
    if (found == context_.client_metadata().end()) return {};
    return {found->second.data(), found->second.size()};
  }

  absl::StatusOr<std::string> Answer() {
    absl::StatusOr<std::string> response = method_.answer(*call_, Bytes(message_).view());
    CollectStageTimes();
    return response;
  }

  [[nodiscard]] absl::Status MayGoOn() const {
    if (is_too_slow_) return MakeError(kTooSlow, kTooSlowMessage);
    if (std::chrono::system_clock::now() >= context_.deadline()) {
      return Error(kExpired, "the call's deadline has passed");
    }
    return context_.IsCancelled() ? Error(kCancelled, "the call was cancelled") : absl::OkStatus();
  }

  // gRPC does not say why a read or a write failed. The cause may be a message that it refused.
  [[nodiscard]] absl::Status WhyInterrupted() const {
    RETURN_IF_ERROR(MayGoOn());
    return Error(kInterrupted, "the call ended before a whole message had passed");
  }

  // A stream that trickles must end too: none needs much longer than its audio lasts.
  void WaitForCaller() {
    if (!ticket_) return;
    const std::chrono::seconds longest(2 * std::lround(call_->limits.audio.max_seconds));
    ticket_->expiry = std::min(Clock::now(), arrival_ + longest) + owner_.options_.max_idle;
  }

  void CollectStageTimes() {
    for (const auto [sum, spent] : std::views::zip(record_.stages, TakeStageTimes())) sum += spent;
  }

  void Record(const absl::Status& outcome) {
    record_.method = method_.name;
    record_.peer = context_.peer();
    record_.outcome = outcome;
    record_.elapsed = Clock::now() - arrival_;
    if (call_) record_.report = std::move(call_->report);
    LogCall(record_);
    owner_.backend_.metrics.Count(record_);
  }

  Exchanges& owner_;
  const ApiMethod& method_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer message_;  // The last that was read.
  Clock::time_point arrival_;
  CallRecord record_;
  std::optional<Call> call_;
  std::atomic<bool> is_too_slow_ = false;
  OpenCalls::Ticket ticket_;  // Last, because it reaches the members above.
};

Exchanges::Exchanges(const Backend& backend, const AdmissionOptions& options)
    : backend_(backend),
      options_(options),
      stream_bytes_(options.max_stream_bytes),
      open_calls_(options.max_open_calls),
      pool_(options.capacity) {
  // As generated code does for a service whose methods are all raw.
  for (const auto& [index, method] : std::views::enumerate(ApiMethods())) {
    const std::string& path = paths_.emplace_back(std::format("/{}/{}", kServiceName, method.name));
    AddMethod(new grpc::internal::RpcServiceMethod(
        path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, /*handler=*/nullptr));
    MarkMethodRaw(static_cast<int>(index));
  }
}

void Exchanges::Open(grpc::ServerCompletionQueue& queue) {
  for (int index = 0; index < std::ssize(ApiMethods()); ++index) {
    Exchange::Accept(*this, index, queue);
  }
}

void Exchanges::Poll(grpc::ServerCompletionQueue& queue) {
  void* tag = nullptr;
  for (bool succeeded = false; queue.Next(&tag, &succeeded);) {
    if (tag != nullptr) static_cast<Continuation*>(tag)->Resume(succeeded);
  }
}

Occupancy Exchanges::occupancy() const {
  return {.workers = options_.capacity.workers,
          .open_calls = open_calls_.count(),
          .load = pool_.load()};
}

}  // namespace earmark::server
