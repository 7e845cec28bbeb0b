package main

import (
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestParseTestArguments(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"Tests.csproj": "<Project />"})
	for _, test := range []struct{ args, targets, passed, configuration string }{
		{"Tests --filter Fast -c Release", "Tests", "--filter Fast", "Release"},
		{"--results-directory out --no-build Tests", "Tests", "--results-directory out", ""},
		{"--blame All.slnx -p:A=B --logger:trx more.dll", "All.slnx more.dll", "--blame --logger:trx", ""},
		{"--filter-class A B --configuration=Debug", "", "--filter-class A B", "Debug"},
		{"--filter Fast " + dir, dir, "--filter Fast", ""},
		{"--test-adapter-path " + dir + " --list-tests " + dir, dir, "--test-adapter-path " + dir + " --list-tests", ""},
		{"Tests -- A.B=C -c Release", "Tests", "-- A.B=C -c Release", ""},
	} {
		cmd := testCommand()
		targets, passed, err := parseTestArguments(cmd, strings.Fields(test.args))
		must(t, err)
		configuration := cmd.Flag("configuration").Value.String()
		if strings.Join(targets, " ") != test.targets || strings.Join(passed, " ") != test.passed || configuration != test.configuration {
			t.Errorf("%s: got the targets %q, the options %q and the configuration %q", test.args, targets, passed, configuration)
		}
	}
}
