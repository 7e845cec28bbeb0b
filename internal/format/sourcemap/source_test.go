package sourcemap

import "testing"

func TestLinesEndWhereTheCompilersEndThem(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		var m Map
		m.SetText("a.cs", "one"+end+"two"+end+"three")
		if got, _ := m.Text("a.cs", 2); got != "two" {
			t.Errorf("with %q, line 2 is %q", end, got)
		}
	}
}
