#include "client/cli/streaming.h"

#include <array>
#include <thread>

#include <poll.h>
#include <unistd.h>

#include "client/cli/files.h"

namespace earmark::client {
namespace {

// It never waits long in a read, because the verdict may come while a live source is silent.
Result<void> Feed(int descriptor, const std::string& path, VerifyStream& stream,
                  const std::stop_token& stop) {
  constexpr int kPatienceMs = 50;
  std::array<char, 1 << 16> block{};
  while (!stop.stop_requested()) {
    if (pollfd source{.fd = descriptor, .events = POLLIN}; poll(&source, 1, kPatienceMs) <= 0) {
      continue;
    }
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count < 0) return SystemError(path, "read");
    if (count == 0 || !stream.Write({block.data(), static_cast<std::size_t>(count)})) break;
  }
  return {};
}

}  // namespace

Result<v1::StreamVerifyResponse> StreamFile(
    const Client& client, const v1::StreamVerifyRequest::Config& config, const std::string& path,
    const std::function<void(const v1::StreamVerifyResponse&)>& show_interim) {
  const Result<File> file = OpenToRead(path);
  if (!file) return std::unexpected(file.error());
  const std::unique_ptr<VerifyStream> stream = client.StreamVerify(config);
  Result<void> fed;
  Result<v1::StreamVerifyResponse> response;
  {
    const std::jthread feeder([&](const std::stop_token& stop) {
      fed = Feed(fileno(file->get()), path, *stream, stop);
      stream->Close();
    });
    while ((response = stream->Read()) && !response->has_verdict()) show_interim(*response);
  }
  return fed.and_then([&] { return response; });
}

}  // namespace earmark::client
