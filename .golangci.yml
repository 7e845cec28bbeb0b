version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - lll
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    gocritic:
      disable-all: true
      enabled-checks:
        - ruleguard
      settings:
        ruleguard:
          rules: ${base-path}/internal/testing/lintrules/rules.go
          failOn: all
    lll:
      line-length: 140
      tab-width: 4
    staticcheck:
      # The default checks, and ST1000, which asks each package for a comment.
      checks: [all, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
