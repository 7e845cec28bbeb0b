package ir_test

import (
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/compiler/ir"
)

func TestVerifyRefuses(t *testing.T) {
	for want, body := range map[string]string{
		"no terminator":         "v0 = param.i32",
		"does not dominate":     "v0 = param.i32\n if v0 b1 b2\nb1:\n v1 = neg.i32 v0\n jump b2\nb2:\n return v1",
		"wants operands":        "v0 = param.i32\n v1 = add.i32 v0 1:i64\n return v1",
		"in no block":           "return v9",
		"number of successors":  "if 1 b1\nb1:\n return 0",
		"not at its start":      "poll\n v0 = param.i32\n return v0",
		"wrong number of opera": "v0 = neg.i32 1 2\n return v0",
	} {
		f, err := ir.Parse("func \"f\" (i32)i32\nb0:\n" + body)
		if err != nil {
			t.Fatal(err)
		}
		if err := f.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q, for\n%s", err, want, body)
		}
	}
}

func TestParseNamesTheLine(t *testing.T) {
	if _, err := ir.Parse("b0:\n  leap b1"); err == nil || !strings.Contains(err.Error(), `line 2: expected a known name, found "leap"`) {
		t.Errorf("got %v", err)
	}
}
