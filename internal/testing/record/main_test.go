package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestRecordHonoursHeadersAndInput(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"echo.in": "typed\n", "echo.cs": `// args: one "two words" ""
// exit: 3
// stderr: leaving
// globalization: culture
System.Console.WriteLine(string.Join('|', args) + System.Console.ReadLine());
System.Console.WriteLine(1.5.ToString(new System.Globalization.CultureInfo("de-DE")));
System.Console.Error.WriteLine("now leaving");
return 3;`})
	written, err := record(t.Context(), sdktest.Compiler(t), filepath.Join(dir, "echo.cs"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(written)
	if want := "one|two words|typed\n1,5\n"; err != nil || string(got) != want || written != filepath.Join(dir, "echo.out") {
		t.Errorf("%s holds %q, want %q: %v", written, got, want, err)
	}
}

func TestRecordRefuses(t *testing.T) {
	for complaint, source := range map[string]string{
		`exit status 4, but "// exit:" expects 0`: "return 4;",
		`"// stderr:" expects "absent"`:           "// stderr: absent\nreturn 0;",
		"two runs on .NET print different things": "System.Console.WriteLine(System.Guid.NewGuid());",
	} {
		dir := sdktest.Folder(t, map[string]string{"bad.cs": source})
		_, err := record(t.Context(), sdktest.Compiler(t), filepath.Join(dir, "bad.cs"))
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %s", err, complaint)
		}
		if _, err := os.Stat(filepath.Join(dir, "bad.out")); err == nil {
			t.Errorf("%q was recorded", source)
		}
	}
}
