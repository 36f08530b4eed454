#include <filesystem>
#include <iterator>

#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/journal.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

TEST(JournalTest, TakesUpTheWholeRecordsOfAFileThatWasCutAnywhere) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "journal";
  const auto record = [](std::size_t i) { return std::string(i, 'x'); };
  Journal(file).Fill("", 4, record);
  const std::string whole = ReadFile(file).value();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    Journal journal(folder.Write("journal", whole.substr(0, size)));
    EXPECT_LT(journal.size(), 4);
    journal.Fill("", 4, record);
    EXPECT_EQ(ReadFile(file).value(), whole);
  }
  EXPECT_EQ(Journal(file).Read(3), "xxx");
}

TEST(FilesTest, WritingReplacesAFileAndLeavesNothingElse) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "new" / "file";
  ASSERT_OK(WriteFile(file, "a longer first version"));
  ASSERT_OK(WriteFile(file, "second"));
  EXPECT_EQ(ReadFile(file).value(), "second");
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(file.parent_path())), 1);
}

TEST(FilesTest, WritingNeverReplacesAPipeOrAFolder) {
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), S_IRWXU), 0);
  fs::create_directory(folder.path() / "folder");
  for (const char* name : {"pipe", "folder"}) {
    EXPECT_THAT(WriteFile(folder.path() / name, "text"),
                FailsWith(kFileError, "not a regular file"));
  }
  EXPECT_TRUE(fs::is_fifo(folder.path() / "pipe"));
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder.path())), 2);
}

TEST(StatusTest, ContextKeepsTheReason) {
  EXPECT_THAT(InContext("probe", ReadFile(TemporaryFolder().path() / "absent")),
              FailsWith(kFileError, "probe: cannot read"));
}

TEST(RandomTest, ForksDependOnTheSeedAndNameAlone) {
  const auto first = [](Random random) { return random.Uniform(0, 1); };
  Random used(1);
  used.Normal();
  EXPECT_EQ(first(used.Fork("ab")), first(Random(1).Fork("ab")));
  EXPECT_NE(first(used.Fork("ab")), first(used.Fork("ba")));
  EXPECT_NE(first(used.Fork("ab")), first(Random(2).Fork("ab")));
}

TEST(ParallelTest, ResultsComeInOrder) {
  for (const std::size_t count : {0, 1, 1000}) {
    const auto squares = ParallelMap(count, [](std::size_t i) { return i * i; });
    ASSERT_EQ(squares.size(), count);
    for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(squares[i], i * i);
  }
}

}  // namespace
}  // namespace earmark
