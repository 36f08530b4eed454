#include "client/cli/transfer.h"

#include <filesystem>
#include <format>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>

#include "client/cli/files.h"
#include "client/cli/report.h"

namespace earmark::client {
namespace {

constexpr int kPageSize = 1'000;

template <typename Request, typename Response, typename Take>
Result<void> ForEachPage(const Client& client,
                         Result<Response> (Client::*method)(const Request&) const,
                         const Take& take) {
  Request request;
  request.set_page_size(kPageSize);
  do {
    const Result<Response> page = (client.*method)(request);
    if (Result<void> taken = page.and_then(take); !taken) return taken;
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return {};
}

// Gathers speakers into requests.
class Importer {
 public:
  Importer(const Client& client, const std::string& path, bool replace)
      : client_(client), path_(path) {
    request_.set_replace(replace);
  }

  Result<void> AddLine(absl::string_view line) {
    ++line_;
    absl::ConsumePrefix(&line, "\xEF\xBB\xBF");  // A byte order mark.
    line = absl::StripAsciiWhitespace(line);
    if (line.empty()) return {};
    v1::Speaker speaker;
    if (!google::protobuf::util::JsonStringToMessage({line.data(), line.size()}, &speaker).ok()) {
      return FileError(path_, std::format("line {} is not a whole speaker as `earmark speakers "
                                          "export` writes one, in UTF-8",
                                          line_));
    }
    bytes_ += speaker.ByteSizeLong();
    *request_.add_speakers() = std::move(speaker);
    lines_.push_back(line_);
    // Well within the least that a server can be set to take.
    return request_.speakers_size() < kPageSize && bytes_ < (512 << 10) ? Result<void>() : Send();
  }

  Result<void> Send() {
    if (lines_.empty()) return {};
    const Result<v1::ImportSpeakersResponse> added = client_.ImportSpeakers(request_);
    if (!added) return std::unexpected(WithLine(added.error()));
    total_.set_created_count(total_.created_count() + added->created_count());
    total_.set_replaced_count(total_.replaced_count() + added->replaced_count());
    total_.set_unchanged_count(total_.unchanged_count() + added->unchanged_count());
    request_.clear_speakers();
    lines_.clear();
    bytes_ = 0;
    return {};
  }

  [[nodiscard]] const v1::ImportSpeakersResponse& total() const { return total_; }

 private:
  [[nodiscard]] Error WithLine(Error error) const {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const std::string field = std::format("speakers[{}]", i);
      if (!error.message.starts_with(field)) continue;
      error.message.replace(0, field.size(),
                            std::format("{}: line {}", DisplayName(path_), lines_[i]));
    }
    return error;
  }

  const Client& client_;
  const std::string& path_;
  int line_ = 0;
  v1::ImportSpeakersRequest request_;
  std::vector<int> lines_;  // Of the request's speakers.
  std::size_t bytes_ = 0;
  v1::ImportSpeakersResponse total_;
};

// A longer line is cut, and so refused.
Result<void> ImportLines(std::FILE* file, const std::string& path, Importer& importer) {
  constexpr int kLongestLine = 64 << 20;
  const auto line = std::make_unique_for_overwrite<char[]>(kLongestLine);
  while (std::fgets(line.get(), kLongestLine, file) != nullptr) {
    if (line[0] == '\0') return FileError(path, "it is not UTF-8 text");
    if (Result<void> added = importer.AddLine(line.get()); !added) return added;
  }
  return std::ferror(file) == 0 ? importer.Send() : SystemError(path, "read");
}

}  // namespace

Result<v1::ListSpeakersResponse> ListAllSpeakers(const Client& client) {
  v1::ListSpeakersResponse all;
  const auto take = [&](const v1::ListSpeakersResponse& page) {
    all.mutable_speakers()->MergeFrom(page.speakers());
    return Result<void>();
  };
  return ForEachPage(client, &Client::ListSpeakers, take).transform([&] { return std::move(all); });
}

Result<int> ExportSpeakers(const Client& client, const std::string& path) {
  const std::string name = path == kStandardInput ? "standard output" : path;
  int count = 0;
  const auto write = [&](std::FILE* file) {
    return ForEachPage(client, &Client::ExportSpeakers,
                       [&](const v1::ExportSpeakersResponse& page) -> Result<void> {
                         std::string lines;
                         for (const v1::Speaker& speaker : page.speakers())
                           lines += ToJson(speaker, /*with_defaults=*/false);
                         count += page.speakers_size();
                         return Put(lines, file, name);
                       });
  };
  const Result<void> written =
      path == kStandardInput ? write(stdout) : WritePrivateFile(path, [&](std::FILE* file) {
        return write(file).and_then([&]() -> Result<void> {
          if (std::error_code absent; count > 0 || !std::filesystem::exists(path, absent))
            return {};
          return FileError(path,
                           "it is kept, since this server and tenant have no speaker to export");
        });
      });
  if (written && std::fflush(stdout) != 0) return SystemError(name, "write");
  return written.transform([&] { return count; });
}

Result<v1::ImportSpeakersResponse> ImportSpeakers(const Client& client, const std::string& path,
                                                  bool replace) {
  Importer importer(client, path, replace);
  Result<void> imported = OpenToRead(path).and_then(
      [&](const File& file) { return ImportLines(file.get(), path, importer); });
  // What a failed export leaves in a pipe.
  if (imported && importer.total().ByteSizeLong() == 0)
    return FileError(path, "it holds no speaker");
  if (imported) return importer.total();
  if (const int stored = importer.total().created_count() + importer.total().replaced_count()) {
    imported.error().message +=
        std::format("; {} earlier speakers are stored, and the import is safe to repeat", stored);
  }
  return std::unexpected(imported.error());
}

}  // namespace earmark::client
