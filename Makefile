LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
FUZZTIME := 1m
PROGRAMS := 100000
SEED := 0

# The programs that the tests need and the machine lacks are kept here, beside the SDK.
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vitro/test-tools
export PATH := $(PATH):$(TOOLS)/bin

# "make lint" runs vet.
GO_TEST := go test -vet=off
UNOPTIMIZED := -gcflags='all=-N -l -dwarf=false'

# The packages whose state threads or runtimes share. The native libraries that are left out keep none.
SHARED_STATE := . ./internal/embed/bridge/... ./internal/embed/convert/... ./internal/embed/wire/... ./internal/host/... \
	./internal/runtime/... ./internal/typesys/... \
	./internal/classlib/corelib/... ./internal/classlib/native/linux/system/... ./internal/classlib/native/linux/libc/...

# These compile much or recurse deeply, which takes minutes under the race detector.
TOO_SLOW_FOR_RACE := TestLargeMethods|TestInProcess/EndlessRecursion|TestCompileAndRun|TestCompileSeveral|TestCompileNames|TestCompilations
TOO_SLOW_FOR_RACE := $(TOO_SLOW_FOR_RACE)|ExampleScope|ExampleCompiler
# These start many child processes, each of which the race detector makes slow.
TOO_SLOW_FOR_RACE := $(TOO_SLOW_FOR_RACE)|TestTheKernelRefuses|TestLimitsHold|TestAGuestThat|TestFilesWithout
# These repeat what others do many times, or move many bytes.
TOO_SLOW_FOR_RACE := $(TOO_SLOW_FOR_RACE)|TestBundle|TestConnectionsLeaveNothing
TOO_SLOW_FOR_RACE := $(TOO_SLOW_FOR_RACE)|TestInProcess/(CloseFreesEverything|MaxBytesWritten|ScopesGiveTheirMemoryBack|RootsAreGranted)

.PHONY: build setup run tools quick test race race-packages race-programs record lint fuzz generated bench

build:
	CGO_ENABLED=0 go build -o bin/vitro ./cmd/vitro

setup: build
	bin/vitro setup

run: setup
	bin/vitro examples/hello.cs

tools:
	scripts/test-tools "$(TOOLS)"

# The packages' own tests but the slowest, and each C# program once.
quick: setup
	CGO_ENABLED=0 $(GO_TEST) -short -skip TestLargeMethods ./internal/...
	CGO_ENABLED=0 $(GO_TEST) -short -run 'TestPrograms|TestGenerated' ./cmd/vitro

test: setup tools
	CGO_ENABLED=0 $(GO_TEST) -timeout 30m ./...
	$(MAKE) race

race: setup tools
	CGO_ENABLED=1 GOGC=400 go build -race ./internal/host
	$(MAKE) -j2 race-packages race-programs

race-packages:
	CGO_ENABLED=1 $(GO_TEST) -race -short -timeout 30m -skip '$(TOO_SLOW_FOR_RACE)' $(SHARED_STATE)

race-programs:
	CGO_ENABLED=1 $(GO_TEST) -race -short -run 'TestPrograms/threads' ./cmd/vitro

record: setup
	CGO_ENABLED=0 go run ./internal/testing/record $(FILE)

# Without cgo, what this compiles serves the tests too. To save time, code for other machines is not optimized, and the tests of the
# command, which bring in a browser's protocol, are checked only for this one. On other systems the Go package leaves the runtime out.
lint: export CGO_ENABLED := 0
lint: export GOGC := 400
lint:
	go vet ./...
	GOARCH=arm64 go build $(UNOPTIMIZED) -o /dev/null ./cmd/vitro
	GOARCH=arm64 go vet $(UNOPTIMIZED) . ./internal/...
	GOOS=darwin GOARCH=arm64 go build $(UNOPTIMIZED) . ./examples/versioning/...
	GOOS=windows GOARCH=amd64 go vet $(UNOPTIMIZED) . ./examples/...
	go run $(LINTER) run

fuzz: setup
	go test -run - -fuzz FuzzOpen -fuzztime $(FUZZTIME) ./internal/format/metadata
	go test -run - -fuzz FuzzParse -fuzztime $(FUZZTIME) ./internal/classlib/native/cryptography/pki
	go test -run - -fuzz FuzzFrames -fuzztime $(FUZZTIME) ./internal/embed/wire
	go test -run - -fuzz FuzzReply -fuzztime $(FUZZTIME) ./internal/embed/isolate
	go test -run - -fuzz FuzzRequest -fuzztime $(FUZZTIME) ./internal/embed/isolate
	go test -run - -fuzz FuzzBody -fuzztime $(FUZZTIME) ./internal/compiler/importer
	go test -run - -fuzz FuzzAssembly -fuzztime $(FUZZTIME) ./internal/compiler/importer

generated: setup
	go test ./cmd/vitro -v -timeout 0 -run Generated -generated $(PROGRAMS) -seed $(SEED)

bench: setup
	go run ./internal/testing/bench bin/vitro benchmarks/*.cs
