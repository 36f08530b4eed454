// The other text that users write. The first letter says which: keys, a recipe or a vector.
#include <string>

#include "client/cli/inputs.h"
#include "core/base/files.h"
#include "core/training/recipe.h"
#include "server/auth/keyring.h"
#include "tests/fuzz/target.h"
#include "tests/support/folders.h"

namespace earmark::fuzz {
namespace {

absl::Status Run(std::string_view input) {
  static const TemporaryFolder folder;
  if (input.empty()) return absl::OkStatus();
  const std::string_view text = input.substr(1);
  if (input.front() == 'r') return ReadRecipe(folder.Write("recipe", text)).status();
  if (input.front() == 'k') {
    ASSIGN_OR_RETURN(const auto keyring, server::Keyring::Read(folder.Write("keys", text)));
    Require(!keyring.Authenticate({}).ok());
    Require(!keyring.Authenticate({.authorization = "Bearer ", .certified_names = {""}}).ok());
    return absl::OkStatus();
  }
  const auto parsed = client::ParseInput("a.vector", std::string(text), {});
  return parsed ? absl::OkStatus() : MakeError(kFileError, parsed.error().message);
}

}  // namespace

Target MakeTarget() {
  return {.seeds = {"ka t admin sha256:" + std::string(64, 'f') + "\nb t verify certificate:b # c",
                    'r' + ReadFile(EARMARK_MODELS "/recipe.txtpb").value(), "vname [ 1 -2.5e3 ]"},
          .run = Run};
}

}  // namespace earmark::fuzz
