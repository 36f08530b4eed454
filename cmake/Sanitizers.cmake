set(EARMARK_SANITIZE "" CACHE STRING "What Clang is to pass to -fsanitize, such as address,undefined")
if(EARMARK_SANITIZE)
  # Assertions stay on, so that Eigen and the standard library check their indices too.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${EARMARK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EARMARK_SANITIZE})
  # Later versions name some templates otherwise than Debian's Abseil does. And a loop with checks
  # in it cannot be vectorised, which is no news.
  add_compile_options(-fclang-abi-compat=17 -Wno-pass-failed)
endif()

if(EARMARK_SANITIZE MATCHES address)
  set(EARMARK_FUZZING ON)
endif()
