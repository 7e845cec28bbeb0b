//go:build linux

package vitro_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// frameworkWithout returns a copy of the installed framework in which CoreLib spells one name differently.
func frameworkWithout(t *testing.T, name string) string {
	t.Helper()
	installed := sdktest.Framework(t)
	dir := t.TempDir()
	for _, entry := range must(os.ReadDir(installed.Dir)) {
		if path := filepath.Join(installed.Dir, entry.Name()); path != installed.CoreLib() {
			equal(t, os.Symlink(path, filepath.Join(dir, entry.Name())), nil)
		}
	}
	image := must(os.ReadFile(installed.CoreLib()))
	changed := bytes.ReplaceAll(image, []byte(name+"\x00"), []byte(name[:len(name)-1]+"_\x00"))
	equal(t, os.WriteFile(filepath.Join(dir, filepath.Base(installed.CoreLib())), changed, 0o666), nil)
	return dir
}

func TestFrameworkThatLacksAMember(t *testing.T) {
	const source = `public static class Guest {
		public static string Run() {
			try { System.GC.GetGCMemoryInfo(); return NameOf(1); } catch { return "caught"; }
		}
		static string NameOf(int n) => __reftype(__makeref(n)).Name;
	}`
	library := sdktest.Library(t, "Guest", source)
	for _, test := range []struct {
		when, name, want string
		starts           bool
	}{
		{"loading CoreLib", "SZArrayHelper", "the type System.SZArrayHelper", false},
		{"making the runtime", "_xcode", "the field System.Exception::_xcode", false},
		{"compiling", "FromIntPtr", "the method System.RuntimeTypeHandle::FromIntPtr", true},
		{"in a bound function", "_fragmentedBytes", "the field System.GCMemoryInfoData::_fragmentedBytes", true},
	} {
		t.Run(test.when, func(t *testing.T) {
			ctx := t.Context()
			rt, err := vitro.New(ctx, vitro.Config{Framework: frameworkWithout(t, test.name)})
			equal(t, err == nil, test.starts)
			if err == nil {
				_, err = must(rt.Load(ctx, library)).Call(ctx, "Guest::Run")
				equal(t, rt.Close(), nil)
			}
			version := sdktest.Framework(t).Version.String()
			wantError(t, err, test.want, "class library of .NET "+version, "supports .NET "+contract.SupportedVersions)
			if _, ok := errors.AsType[*contract.Error](err); !ok {
				t.Errorf("got a %T, want a contract.Error", err)
			}
		})
	}
}
