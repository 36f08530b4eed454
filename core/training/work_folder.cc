#include "core/training/work_folder.h"

#include <cstdio>
#include <format>
#include <print>

namespace earmark {
namespace {

namespace fs = std::filesystem;

std::string MarkOf(const Recipe& recipe, std::span<const Utterance> utterances) {
  std::size_t hash = 0;
  for (const Utterance& each : utterances) {
    std::error_code unreadable;
    const Segment segment = each.segment.value_or(Segment());
    hash = std::hash<std::string>()(
        std::format("{} {:?} {:?} {:?} {:?} {} {} {} {}", hash, each.id, each.speaker,
                    each.path.string(), each.command, segment.start_seconds, segment.end_seconds,
                    fs::file_size(each.path, unreadable),
                    fs::last_write_time(each.path, unreadable).time_since_epoch().count()));
  }
  return std::format("{} {}\n{}", EARMARK_VERSION, hash, recipe.SerializeAsString());
}

fs::path MadePrivate(fs::path folder) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

}  // namespace

WorkFolder::WorkFolder(const fs::path& output, const Recipe& recipe,
                       std::span<const Utterance> utterances)
    : path_(MadePrivate(output / ".training")), marks_(path_ / "marks") {
  const std::string mark = MarkOf(recipe, utterances);
  if (marks_.size() > 0 && marks_.Read(marks_.size() - 1) == mark) {
    std::println(stderr, "Resuming the work in {}", path_.string());
    return;
  }
  for (const fs::path& part : fs::directory_iterator(path_)) {
    if (part.filename() != "marks") fs::remove_all(part);
  }
  marks_.Append(mark);
}

}  // namespace earmark
