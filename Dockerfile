# docs/deployment.md says how to start this image.
ARG BASE=debian:12-slim
ARG MICROMAMBA=mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS toolchain
COPY deploy/packages /packages
RUN /packages/install build package image
COPY --from=micromamba /bin/micromamba /usr/local/bin/
# Debian 12 has neither GCC 16 nor CMake 4.4. Without its dependencies, and with / as its root,
# conda-forge's compiler builds against Debian's libraries.
RUN micromamba create --yes --quiet --channel conda-forge --prefix /opt/gcc --no-deps \
      gcc_impl_linux-64=16 gxx_impl_linux-64=16 libgcc-devel_linux-64=16 \
      libstdcxx-devel_linux-64=16 binutils_impl_linux-64 ld_impl_linux-64 \
      libgcc=16 libstdcxx=16 libgomp=16 \
 && micromamba create --yes --quiet --channel conda-forge --prefix /opt/cmake cmake=4.4 \
 && micromamba clean --all --force-pkgs-dirs --yes --quiet \
 && ln --symbolic /opt/cmake/bin/cmake /opt/cmake/bin/cpack /usr/local/bin/ \
 && for name in cc c++; do \
      printf '#!/bin/sh\nexec /opt/gcc/bin/x86_64-conda-linux-gnu-%s --sysroot=/ "$@"\n' "$name" \
        >"/usr/local/bin/$name" && chmod +x "/usr/local/bin/$name"; \
    done

FROM toolchain AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/ccache \
    cmake -S . -B build -G Ninja -DEARMARK_BUILD_TESTS=OFF -DCMAKE_IGNORE_PREFIX_PATH=/opt/cmake \
 && cmake --build build --target package --parallel "$(nproc)"

FROM ${BASE}
RUN --mount=type=bind,from=build,source=/src/build,target=/build \
    apt-get update \
 && apt-get install --yes --no-install-recommends /build/earmark_*.deb \
 && apt-get clean && rm -r /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin earmark \
 && install --directory --owner earmark --group earmark --mode 700 /var/lib/earmark
USER 10001:10001
VOLUME /var/lib/earmark
ENV EARMARK_LISTEN=0.0.0.0:50051 \
    EARMARK_HEALTH_LISTEN=127.0.0.1:50052 \
    EARMARK_STORE=/var/lib/earmark/speakers.db
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=5s CMD ["earmark", "--plaintext", "--server", "127.0.0.1:50052", "health"]
ENTRYPOINT ["earmark-server"]
CMD ["--keys=/etc/earmark/keys.txt", "--tls-cert=/etc/earmark/tls.crt", "--tls-key=/etc/earmark/tls.key"]
