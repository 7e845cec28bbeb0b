package vitro_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// supplied returns a function that calls a method of the guest Supplied.
func supplied(t *testing.T, config vitro.Config) func(name string, args ...any) (any, error) {
	lib := load(t, "Supplied", config)
	return func(name string, args ...any) (any, error) { return lib.Call(t.Context(), name, args...) }
}

func zipOf(t *testing.T, files fs.FS) *zip.Reader {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	equal(t, errors.Join(w.AddFS(files), w.Close()), nil)
	return must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len())))
}

func testFolderFromFS(t *testing.T) {
	const shelf = "testdata/embedding/shelf"
	inMap := fstest.MapFS{"digits.txt": {Data: []byte("0123456789")}, "poems/red.txt": {Data: []byte("roses\n")}}
	onDisk := t.TempDir()
	equal(t, os.CopyFS(onDisk, inMap), nil)
	kinds := map[string]fs.FS{"embed": must(fs.Sub(embedded, shelf)), "map": inMap, "dir": os.DirFS(onDisk), "zip": zipOf(t, inMap)}
	for kind, files := range kinds {
		t.Run(kind, func(t *testing.T) {
			folders := []vitro.Folder{{FS: files, At: "/a/b"}, {Path: t.TempDir(), At: "/out", Writable: true}}
			call := supplied(t, vitro.Config{Folders: folders})
			equal(t, must(call("Shelf::Read", "poems/red.txt")), any("roses\n"))
			equal(t, must(call("Shelf::Tree", "/a")), any("/a/b /a/b/digits.txt /a/b/poems /a/b/poems/red.txt"))
			equal(t, must(call("Shelf::Describe", "/a/b/digits.txt")), any("10 True False True"))
			equal(t, must(call("Shelf::Pieces", "/a/b/digits.txt")), any("8915"))
			must(call("Shelf::Copy", "digits.txt", "/out/copy"))
			equal(t, must(call("Shelf::Read", "/out/copy")), any("0123456789"))
			must(call("Shelf::Write", "/out/copy"))
			wantException(t, failure(call("Shelf::Read", "absent")), "System.IO.FileNotFoundException")
			wantException(t, failure(call("Shelf::Read", "poems")), "System.UnauthorizedAccessException")
			wantException(t, failure(call("Shelf::Tree", "absent")), "System.IO.DirectoryNotFoundException")
			for _, refused := range []string{"Write digits.txt", "Write new", "Delete digits.txt", "MakeFolder new", "Chmod digits.txt"} {
				method, path, _ := strings.Cut(refused, " ")
				wantError(t, failure(call("Shelf::"+method, path)), "Read-only file system")
			}
		})
	}
}

func testAssemblyInFS(t *testing.T) {
	files := zipOf(t, fstest.MapFS{"Shop.dll": {Data: must(os.ReadFile(guest(t, "Shop")))}})
	call := supplied(t, vitro.Config{Folders: []vitro.Folder{{FS: files, At: "/"}, {FS: fstest.MapFS{}, At: "/empty"}}})
	equal(t, must(call("Shelf::Load", "/Shop.dll")), any("/Shop.dll"))
	equal(t, must(call("Shelf::Tree", "/")), any("/empty /Shop.dll"))
	wantException(t, failure(call("Shelf::Load", "/Absent.dll")), "System.IO.FileNotFoundException")
}

// A brokenFS has only errors, whose text is not for a guest.
type brokenFS struct{}

func (brokenFS) Open(string) (fs.File, error) { return nil, errors.New("secret") }

func testFSThatFailsOrIsLarge(t *testing.T) {
	large := fstest.MapFS{"half": {Data: make([]byte, 17<<20)}, "whole": {Data: make([]byte, 33<<20)}}
	folders := []vitro.Folder{{FS: large, At: "/large"}, {FS: brokenFS{}, At: "/broken"}}
	call := supplied(t, vitro.Config{MaxMemory: 32 << 20, Folders: folders})
	wantError(t, failure(call("Shelf::Read", "/broken/file")), "Input/output error")
	wantError(t, failure(call("Shelf::Tree", "/broken")), "Input/output error")
	wantError(t, failure(call("Shelf::Open", "whole")), "Cannot allocate memory")
	first := must(call("Shelf::Open", "half")).(*vitro.Object)
	wantError(t, failure(call("Shelf::Open", "half")), "Cannot allocate memory")
	must(first.Call(t.Context(), "Dispose"))
	must(call("Shelf::Open", "half"))
}

func testNow(t *testing.T) {
	// This leaves optimized code that reads the system's clock, for the next runtime to share.
	if must(supplied(t, vitro.Config{})("Clock::Changes")) == int32(0) {
		t.Error("the system's clock stands still")
	}
	now := time.Date(2300, time.March, 4, 5, 6, 7, 800, time.FixedZone("east", 3600))
	lib := load(t, "Supplied", vitro.Config{Now: func() time.Time { return now }})
	seconds := must(vitro.Func[func() ([]int64, error)](lib, "Clock::Seconds"))
	utc := must(vitro.Func[func() (time.Time, error)](lib, "Clock::Utc"))
	equal(t, slices.Compact(must(seconds())), []int64{now.Unix()})
	equal(t, must(lib.Call(t.Context(), "Clock::Changes")), any(int32(0)))
	for _, now = range []time.Time{now, {}} {
		equal(t, must(utc()).Equal(now), true)
	}
	now = now.AddDate(10000, 0, 0)
	wantError(t, failure(utc()), "Config.Now", "10001")
}

func testRandomIsRepeatable(t *testing.T) {
	draw := func(seed byte, before ...string) []string {
		lib := load(t, "Supplied", vitro.Config{Random: rand.NewChaCha8([32]byte{seed})})
		for _, name := range before {
			must(lib.Call(t.Context(), name))
		}
		return must(must(vitro.Func[func() ([]string, error)](lib, "Chance::Draw"))())
	}
	first := draw(1)
	equal(t, draw(1, "Chance::Elsewhere"), first)
	for i, other := range draw(2) {
		if other == first[i] {
			t.Errorf("value %d is %s for either seed", i, other)
		}
	}
}

func testRandomThatRunsDry(t *testing.T) {
	seed := strings.Repeat("\x00", 32)
	short := inMode(t, vitro.Config{Random: strings.NewReader(seed[1:])})
	wantError(t, failure(vitro.New(t.Context(), short)), "Config.Random", "unexpected EOF")
	lib := load(t, "Supplied", vitro.Config{Random: strings.NewReader(seed + "ab")})
	must(lib.Call(t.Context(), "Chance::Elsewhere"))
	equal(t, must(lib.Call(t.Context(), "Chance::Secret", 2)), any("6162"))
	err := failure(lib.Call(t.Context(), "Chance::Secret", 1))
	wantError(t, err, "Config.Random")
	wantCause(t, err, io.EOF)
	wantCause(t, lib.Runtime().Err(), io.EOF)
}

func testCloseDoesNotWaitForEverOnRandom(t *testing.T) {
	reader, writer := io.Pipe()
	defer writer.Close() //nolint:errcheck // It never fails.
	lib := load(t, "Supplied", vitro.Config{Random: io.MultiReader(bytes.NewReader(make([]byte, 32)), reader)})
	result := make(chan error)
	go func() { result <- failure(lib.Call(t.Context(), "Chance::Secret", 2)) }()
	must(writer.Write([]byte{1}))
	equal(t, lib.Runtime().Close(), nil)
	go writer.Write([]byte{2}) //nolint:errcheck // Nobody reads it if the runtime was isolated.
	wantCause(t, <-result, vitro.ErrClosed)
}

func testMaxBytesWritten(t *testing.T) {
	const limit = 20_000
	sources := fstest.MapFS{"20000": {Data: make([]byte, limit)}, "20001": {Data: make([]byte, limit+1)}}
	const ways = "Bytes Text Append Copy Gather Gap Length Preallocate Map " +
		"Write Duplicate Vectors Truncate TruncatePath Allocate SendFile CopyRange"
	for way := range strings.FieldsSeq(ways) {
		t.Run(way, func(t *testing.T) {
			dir := t.TempDir()
			equal(t, os.CopyFS(dir, sources), nil)
			call := supplied(t, vitro.Config{MaxBytesWritten: limit,
				Folders: []vitro.Folder{{Path: dir, At: "/stored", Writable: true}, {FS: sources, At: "/source"}}})
			wantError(t, failure(call("Ways::"+way, "refused", limit+1)), "IOException", "Config.MaxBytesWritten allows 20000")
			if left, err := os.Stat(dir + "/refused"); err == nil {
				equal(t, left.Size(), 0)
			}
			must(call("Ways::"+way, "allowed", limit))
			equal(t, must(os.Stat(dir+"/allowed")).Size(), limit)
			wantError(t, failure(call("Ways::Bytes", "more", 1)), "Config.MaxBytesWritten")
			wantError(t, failure(call("Ways::Map", "allowed", limit)), "Config.MaxBytesWritten")
		})
	}
}

func testMaxOpenFiles(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"kept.txt": "kept"})
	call := supplied(t, vitro.Config{MaxOpenFiles: 2, Folders: []vitro.Folder{{Path: dir, Writable: true}}})
	must(call("Ways::Open", "kept.txt"))
	wantError(t, failure(call("Ways::Pipe")), "Config.MaxOpenFiles allows 2")
	second := must(call("Ways::Open", "kept.txt")).(*vitro.Object)
	for _, method := range []string{"Shelf::Write", "Shelf::Read"} {
		wantError(t, failure(call(method, "kept.txt")), "Config.MaxOpenFiles allows 2")
	}
	must(second.Call(t.Context(), "Dispose"))
	equal(t, must(call("Shelf::Read", "kept.txt")), any("kept"))
}

func testHostIsHidden(t *testing.T) {
	work := t.TempDir()
	lib := load(t, "Supplied", vitro.Config{Folders: []vitro.Folder{{Path: work, At: "/work"}}})
	snoop := must(vitro.Func[func([]byte) (map[string]string, error)](lib, "Snoop::All"))
	answers := must(snoop(must(os.ReadFile(guest(t, "Supplied")))))
	for question, want := range map[string]string{
		"MachineName": "localhost", "HostName": "localhost", "gethostname": "localhost", "uname": "localhost", "UserName": "",
		"Privileged": "False", "Users": "(1000, 1000, 1000, 1000, 1000)", "Entry": "0", "Thread": "True", "Affinity": "True",
		"Processes":   "(4194304, 4194304, 4194304, 0, 4194304, 4194304, 4194304)",
		"ProcessPath": "(/vitro/host, /vitro/host)", "CommandLine": "", "Drives": "/work", "InterfaceIndex": "0",
		"RuntimeDirectory": "/vitro/framework/", "Location": "/vitro/app/Supplied.dll", "Reload": "True",
	} {
		equal(t, question+": "+answers[question], question+": "+want)
	}
	wantError(t, errors.New(answers["Cast"]), "at location '/vitro/app/Supplied.dll'")
	secrets := []string{work, filepath.Dir(guest(t, "Supplied")), sdktest.Framework(t).Dir, filepath.Base(os.Args[0])}
	for question, answer := range answers {
		for _, secret := range secrets {
			if strings.Contains(answer, secret) {
				t.Errorf("%s gives %s away: %s", question, secret, answer)
			}
		}
	}
}

func testCommandLineIsHidden(t *testing.T) {
	var out lockedText
	rt := newRuntime(t, vitro.Config{Stdout: &out})
	program := must(rt.Load(t.Context(), sdktest.Program(t, "Echo", "System.Console.Write(System.Environment.CommandLine);")))
	must(program.Run(t.Context(), "first"))
	equal(t, out.String(), "/vitro/app/Echo.dll first")
}

func TestGrantsRevealTheHost(t *testing.T) {
	path := guest(t, "Supplied")
	folders := []vitro.Folder{{Path: filepath.Dir(path), At: "/lib"}, {Path: sdktest.Framework(t).Dir, At: "/dotnet"}}
	equal(t, must(supplied(t, vitro.Config{Folders: folders})("Snoop::Locations")), any("/lib/Supplied.dll True"))
	equal(t, must(supplied(t, vitro.Config{Network: true})("Snoop::Name")), any(must(os.Hostname())))
	for exists, config := range map[string]vitro.Config{"True": {Processes: true}, "False": {Folders: []vitro.Folder{{Path: "/proc"}}}} {
		call := supplied(t, config)
		equal(t, must(call("Snoop::Id")), any(int32(os.Getpid())))
		equal(t, must(call("Snoop::Locations")), any(path+" "+exists))
	}
}
