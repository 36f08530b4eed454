#include "core/base/journal.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace earmark {
namespace {

std::uint64_t ChecksumOf(std::string_view record) { return std::hash<std::string_view>()(record); }

}  // namespace

// Records hold voices, so only their owner may read them.
Journal::Journal(const std::filesystem::path& file)
    : place_(file.empty() ? std::filesystem::temp_directory_path() : file),
      descriptor_(
          open(place_.c_str(), O_RDWR | O_CLOEXEC | (file.empty() ? O_TMPFILE : O_CREAT), 0600)) {
  Check(descriptor_ >= 0);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0)
    throw std::system_error(errno, std::generic_category(), "another run has " + place_.string());
  const auto end = static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END));
  while (end - starts_.back() >= sizeof(Header)) {
    Header header{};
    std::memcpy(&header, ReadAt(starts_.back(), sizeof header).data(), sizeof header);
    const std::size_t first = starts_.back() + sizeof header;
    if (header.length > end - first || ChecksumOf(ReadAt(first, header.length)) != header.checksum)
      break;
    starts_.push_back(first + header.length);
  }
  Check(ftruncate(descriptor_, static_cast<off_t>(starts_.back())) == 0);
}

Journal::~Journal() { close(descriptor_); }

void Journal::Append(std::string_view record) {
  const Header header{.length = record.size(), .checksum = ChecksumOf(record)};
  std::size_t end = starts_.back();
  for (std::string_view rest : {{reinterpret_cast<const char*>(&header), sizeof header}, record}) {
    while (!rest.empty()) {
      const ssize_t written =
          pwrite(descriptor_, rest.data(), rest.size(), static_cast<off_t>(end));
      Check(written > 0);
      rest.remove_prefix(written);
      end += written;
    }
  }
  starts_.push_back(end);
}

void Journal::Fill(const std::string& stage, std::size_t count,
                   const std::function<std::string(std::size_t)>& make) {
  const std::size_t batch = 16UZ * UsableCores();
  Progress progress(stage, count - std::min(count, size()));
  while (size() < count) {
    const auto make_next = [&, first = size()](std::size_t i) {
      progress.Step();
      return make(first + i);
    };
    for (const std::string& record : ParallelMap(std::min(batch, count - size()), make_next))
      Append(record);
  }
}

std::size_t Journal::LengthOf(std::size_t record) const {
  return starts_[record + 1] - starts_[record] - sizeof(Header);
}

std::string Journal::Read(std::size_t record, std::size_t first, std::size_t count) const {
  return ReadAt(starts_[record] + sizeof(Header) + first,
                std::min(count, LengthOf(record) - first));
}

std::string Journal::ReadAt(std::size_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  Check(pread(descriptor_, bytes.data(), count, static_cast<off_t>(offset)) == std::ssize(bytes));
  return bytes;
}

void Journal::Check(bool succeeded) const {
  if (!succeeded)
    throw std::system_error(errno, std::generic_category(), "cannot work in " + place_.string());
}

}  // namespace earmark
