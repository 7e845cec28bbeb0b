module github.com/vitro/vitro

go 1.26.0

require (
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.44.0
)
