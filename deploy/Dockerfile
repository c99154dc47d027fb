# From the repository's root: docker build -f deploy/Dockerfile -t aks-triage .
FROM rust:1.95-slim AS build
WORKDIR /src
COPY . .
RUN cargo static && cp "target/$(rustc --print host-tuple)/dist/aks-triage" /aks-triage

FROM scratch
COPY --from=build /aks-triage /aks-triage
USER 65532:65532
ENTRYPOINT ["/aks-triage"]
