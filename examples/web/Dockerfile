# Puts the guest book in an image that has no .NET, no C library and no shell. From the root of the checkout:
#
#   docker build -f examples/web/Dockerfile -t guestbook .
#   docker run --rm -p 8080:8080 -v guestbook:/data guestbook

FROM golang:1.26 AS build
# This image has no ICU, which the SDK would otherwise ask for. The service has vitro's own cultures.
ENV CGO_ENABLED=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
WORKDIR /src
COPY . .
RUN go install ./cmd/vitro && vitro setup
RUN mkdir -p /image/app /image/data /image/tmp
RUN vitro build examples/web -o /image/app/guestbook

FROM scratch
COPY --from=build /image/app /app
# Data protection keeps the keys of cookies and forms under HOME. ASP.NET Core buffers large requests in /tmp.
COPY --from=build --chown=65532:65532 /image/data /data
COPY --from=build --chown=65532:65532 /image/tmp /tmp
# Only a service that calls others over HTTPS needs the roots of trust. One that converts time zones needs /usr/share/zoneinfo too.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
ENV HOME=/data ASPNETCORE_HTTP_PORTS=8080
USER 65532:65532
WORKDIR /app
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/app/guestbook"]
