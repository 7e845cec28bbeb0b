LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: test lint

test:
	go test ./...

lint:
	go vet ./...
	go run $(LINTER) run
