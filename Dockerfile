# docker build -t warpscope .
# docker run --rm -v "$PWD:/work" --user "$(id -u)" warpscope warpscope run program.cu
FROM debian:bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3
COPY . /source
RUN /source/scripts/build -DWARPSCOPE_BUILD_TESTS=OFF && /source/scripts/package --level 1

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates cmake g++ gdb git make python3 unzip \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash student
COPY --from=build /source/build/packages/warpscope /opt/warpscope
ENV PATH=/opt/warpscope/bin:$PATH
USER student
WORKDIR /work
