// Ends a program with a clear message, not an illegal instruction, on a processor that is older
// than the one it was built for. This file alone is compiled for every x86-64.
#include <cstdio>
#include <cstdlib>

namespace {

// The priority puts it before every static initialiser, which may already use the instructions.
[[gnu::constructor(101)]] void RequireProcessor() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports(EARMARK_ARCH)) return;
  std::fputs("This build of Earmark needs a processor with " EARMARK_ARCH
             ". For this one, configure with -DEARMARK_ARCH=x86-64 and build again.\n",
             stderr);
  std::_Exit(2);
}

}  // namespace
