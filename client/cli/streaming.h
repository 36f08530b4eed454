#pragma once

#include <functional>
#include <string>

#include "client/client.h"

namespace earmark::client {

// Sends a file, a pipe or standard input as its bytes come, and returns the verdict as soon as
// there is one.
Result<v1::StreamVerifyResponse> StreamFile(
    const Client& client, const v1::StreamVerifyRequest::Config& config, const std::string& path,
    const std::function<void(const v1::StreamVerifyResponse&)>& show_interim);

}  // namespace earmark::client
