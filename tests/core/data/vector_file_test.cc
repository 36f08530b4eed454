#include "core/data/vector_file.h"

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"

namespace earmark {
namespace {

const std::vector<NamedVector> kVectors{{"a", {1, -2.5F, 1e-7F}}, {"b-1", {0.1F, 0, 3e9F}}};

TEST(VectorFile, KeepsEveryValueForItsOwnerAlone) {
  const TemporaryFolder folder;
  for (const char* name : {"v.ark", "v.txt", "v.NPY"}) {
    ASSERT_OK(WriteVectors(folder.path() / name, kVectors));
    EXPECT_EQ(ReadVectors(folder.path() / name).value(), kVectors) << name;
    using std::filesystem::perms;
    EXPECT_EQ(std::filesystem::status(folder.path() / name).permissions(),
              perms::owner_read | perms::owner_write);
  }
}

TEST(VectorFile, ReadsTextHoweverItWasSaved) {
  const TemporaryFolder folder;
  for (const char* text : {"a  [ 1 -2.5 1e-07 ]\nb-1  [ 0.1 0 3e+09 ]\n",
                           "\xEF\xBB\xBF"
                           "a\t[ 1\t-2.5\t1E-7 ]\r\n\r\nb-1 [ .1 0 3e9 ]"}) {
    EXPECT_EQ(ReadVectors(folder.Write("v.txt", text)).value(), kVectors) << text;
  }
}

TEST(VectorFile, NamesAFileThatIsCutShortOrLacksIds) {
  const TemporaryFolder folder;
  for (const char* name : {"v.ark", "v.txt", "v.npy"}) {
    ASSERT_OK(WriteVectors(folder.path() / name, kVectors));
    const std::string whole = ReadFile(folder.path() / name).value();
    EXPECT_THAT(ReadVectors(folder.Write(name, whole.substr(0, whole.size() - 3))),
                MessageContains(name));
  }
  ASSERT_OK(WriteVectors(folder.path() / "v.npy", kVectors));
  folder.Write("v.ids", "a\n");
  EXPECT_THAT(ReadVectors(folder.path() / "v.npy"), MessageContains("each of the 1 ids"));
}

}  // namespace
}  // namespace earmark
