// All of a tenant's speakers, a page at a time. An export has a Speaker on each line, as JSON.
#pragma once

#include <string>

#include "client/client.h"

namespace earmark::client {

Result<v1::ListSpeakersResponse> ListAllSpeakers(const Client& client);

// To a file that only its owner can read, or with "-" to standard output. Returns how many.
Result<int> ExportSpeakers(const Client& client, const std::string& path);

// After a failure, those of earlier pages are stored, and it is safe to begin again.
Result<v1::ImportSpeakersResponse> ImportSpeakers(const Client& client, const std::string& path,
                                                  bool replace);

}  // namespace earmark::client
