LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
FUZZTIME := 1m
PROGRAMS := 100000
SEED := 0

.PHONY: build setup run test lint fuzz generated bench

build:
	CGO_ENABLED=0 go build -o bin/vitro ./cmd/vitro

setup: build
	bin/vitro setup

run: setup
	bin/vitro examples/hello.cs

test: setup
	CGO_ENABLED=0 go test ./...

lint:
	go vet ./...
	GOARCH=arm64 go vet ./...
	go run $(LINTER) run

fuzz: setup
	go test -run - -fuzz FuzzOpen -fuzztime $(FUZZTIME) ./internal/format/metadata
	go test -run - -fuzz FuzzParse -fuzztime $(FUZZTIME) ./internal/classlib/native/cryptography/pki
	go test -run - -fuzz FuzzBody -fuzztime $(FUZZTIME) ./internal/compiler/importer
	go test -run - -fuzz FuzzAssembly -fuzztime $(FUZZTIME) ./internal/compiler/importer

generated: setup
	go test ./cmd/vitro -v -timeout 0 -run Generated -generated $(PROGRAMS) -seed $(SEED)

bench: setup
	go run ./internal/testing/bench bin/vitro benchmarks/*.cs
