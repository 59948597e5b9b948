# Untested: no container engine was available. Build from the repository's root:
#
#   docker build --file deploy/Dockerfile --tag trawline .

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package trawline

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 trawline
COPY --from=build /source/target/release/trawline /usr/local/bin/
USER trawline
WORKDIR /home/trawline
EXPOSE 7878
ENTRYPOINT ["trawline"]
