package vitro_test

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// world returns a function that calls a method of the guest's class World.
func world(t *testing.T, config vitro.Config) func(name string, args ...any) (any, error) {
	lib := load(t, "Faulty", config)
	return func(name string, args ...any) (any, error) { return lib.Call(t.Context(), "World::"+name, args...) }
}

// greeter listens on loopback, and returns its port.
func greeter(t *testing.T) int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if peer, err := listener.Accept(); err == nil {
			_, _ = io.WriteString(peer, "hello")
			_ = peer.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func testNothingIsGranted(t *testing.T) {
	t.Setenv("SECRET", "set")
	dir := sdktest.Folder(t, map[string]string{"secret.txt": "secret"})
	secret := must(os.Open(filepath.Join(dir, "secret.txt")))
	defer secret.Close() //nolint:errcheck // It is only read.
	call := world(t, vitro.Config{})
	equal(t, must(call("Variable", "SECRET")), nil)
	equal(t, must(call("List", "/")), any(""))
	must(call("Echo"))
	wantException(t, failure(call("Read", secret.Name())), "System.IO.DirectoryNotFoundException")
	wantException(t, failure(call("Write", filepath.Join(dir, "new.txt"))), "System.UnauthorizedAccessException")
	wantException(t, failure(call("LoadFrom", guest(t, "Shop"))), "System.IO.FileNotFoundException")
	wantException(t, failure(call("Dependency", guest(t, "Shop"), "Shop")), "System.InvalidOperationException")
	wantError(t, failure(call("ReadDescriptor", int(secret.Fd()))), "Exception")
	wantError(t, failure(call("Fetch", greeter(t))), "SocketException", "Permission denied")
	equal(t, must(call("SeesLoopback")), any(false))
	equal(t, must(call("Log", "dropped")), any("dropped"))
	wantError(t, failure(call("Start", "/bin/true", "")), "Win32Exception", "not permitted")
}

// A lockedText is a writer that a test may read. The race detector cannot see the managed locks that order the two.
type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Reset()
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestStreamsNetworkAndProcesses(t *testing.T) {
	var out lockedText
	call := world(t, vitro.Config{
		Stdin: strings.NewReader("żółw"), Stdout: &out, Stderr: &out,
		Env: []string{"PATH=/usr/bin:/bin", "WORD=mine"}, Network: true, Processes: true,
	})
	own := exec.Command("sh", "-c", "read line; exit 5")
	hold := must(own.StdinPipe())
	equal(t, own.Start(), nil)
	must(call("Echo"))
	equal(t, must(call("Fetch", greeter(t))), any("hello"))
	equal(t, must(call("SeesLoopback")), any(true))
	wantError(t, failure(call("WatchNetwork")), "NetworkInformationException", "Permission denied")
	equal(t, must(call("Start", "sh", `-c "echo $WORD$HOME; exit 4"`)), any(int32(4)))
	equal(t, out.String(), "żółw!mine\n")
	wantError(t, failure(call("Kill", own.Process.Pid)), "not permitted")
	equal(t, hold.Close(), nil)
	wantError(t, own.Wait(), "exit status 5")
}

func testFolders(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"secret.txt": "secret", "work/inside.txt": "inside", "shelf/book.txt": "book"})
	work := filepath.Join(dir, "work")
	equal(t, errors.Join(os.Symlink("../secret.txt", work+"/up"), os.Symlink(dir, work+"/out"), os.Symlink("inside.txt", work+"/in")), nil)
	call := world(t, vitro.Config{Folders: []vitro.Folder{
		{Path: work, Writable: true},
		{Path: dir + "/shelf", At: "/data/shelf"},
		{Path: filepath.Dir(guest(t, "Shop")), At: "/lib"},
	}})
	equal(t, must(call("Read", "in")), any("inside"))
	equal(t, must(call("Read", "/data/shelf/book.txt")), any("book"))
	equal(t, must(call("List", "/data")), any("/data/shelf"))
	equal(t, must(call("LoadFrom", "/lib/Shop.dll")), any("Shop"))
	equal(t, must(call("Dependency", "/lib/Shop.dll", "Shop")), any("/lib/Shop.dll"))
	must(call("MakeFolder", "a/b"))
	equal(t, must(call("Enter", "a/b")), any(work+"/a/b"))
	must(call("Write", "new.txt"))
	must(call("Move", "new.txt", "../moved.txt"))
	must(call("Link", work+"/made", dir+"/secret.txt"))
	equal(t, string(must(os.ReadFile(work+"/a/moved.txt"))), "written")

	before := must(os.Stat(dir + "/secret.txt"))
	for _, outside := range []string{"/../secret.txt", "/a/../../secret.txt", "/up", "/out/secret.txt", "/made"} {
		for _, name := range []string{"Read", "Write", "Chmod", "LoadFrom"} {
			wantError(t, failure(call(name, work+outside)), "Exception")
		}
		_, _ = call("Touch", work+outside) // That of a link is its own.
	}
	for _, refused := range [][]any{
		{"List", work + "/out"}, {"Enter", work + "/out"}, {"MakeFolder", work + "/out/new"}, {"Delete", work + "/out/secret.txt"},
		{"Move", work + "/inside.txt", work + "/out/moved.txt"}, {"Move", "/data/shelf/book.txt", work + "/book.txt"},
		{"Write", "/data/shelf/book.txt"}, {"Delete", "/data/shelf/book.txt"},
		{"MakeFolder", "/data/shelf/new"}, {"Touch", "/data/shelf/book.txt"},
	} {
		if _, err := call(refused[0].(string), refused[1:]...); err == nil {
			t.Errorf("%v was allowed", refused)
		}
	}
	after := must(os.Stat(dir + "/secret.txt"))
	equal(t, []any{after.Size(), after.Mode(), after.ModTime(), len(must(os.ReadDir(dir)))},
		[]any{before.Size(), before.Mode(), before.ModTime(), 3})
	equal(t, string(must(os.ReadFile(dir+"/shelf/book.txt"))), "book")
}

func testBadConfigs(t *testing.T) {
	for want, config := range map[string]vitro.Config{
		"needs at least 2097152":      {MaxMemory: 1000},
		"MaxThreads is -1":            {MaxThreads: -1},
		"NAME=VALUE":                  {Env: []string{"PATH"}},
		`"library.Name"`:              {Imports: map[string]any{"Name": func() {}}},
		"must be a function":          {Imports: map[string]any{"lib.Name": 3}},
		"no such file or directory":   {Folders: []vitro.Folder{{Path: t.TempDir()}, {Path: "/no/such/folder"}}},
		"not an absolute path":        {Folders: []vitro.Folder{{Path: t.TempDir(), At: "data"}}},
		"MaxOpenFiles is -1":          {MaxOpenFiles: -1},
		"MaxBytesWritten is -1":       {MaxBytesWritten: -1},
		"no Path and no FS":           {Folders: []vitro.Folder{{At: "/data"}}},
		"both a Path and an FS":       {Folders: []vitro.Folder{{FS: embedded, Path: "/data", At: "/data"}}},
		"an FS needs an At":           {Folders: []vitro.Folder{{FS: embedded}}},
		"cannot be Writable":          {Folders: []vitro.Folder{{FS: embedded, At: "/data", Writable: true}}},
		"not a framework folder":      {Framework: t.TempDir()},
		"these bytes are no bundle":   {Bundle: []byte("MZ")},
		"the bundled program is dama": {Bundle: []byte("vitro bundle")},
	} {
		wantError(t, failure(vitro.New(t.Context(), inMode(t, config))), want)
	}
}

// appearance is all that a change to a file or a folder would show in.
func appearance(paths ...string) (all []any) {
	for _, path := range paths {
		info := must(os.Stat(path))
		all = append(all, info.Size(), info.Mode(), info.ModTime())
	}
	return all
}

func testOpenHandleChangesNoReadOnlyFile(t *testing.T) {
	if isIsolated(t) {
		needNamespaces(t)
	}
	dir := sdktest.Folder(t, map[string]string{"shelf/book.txt": "book", "work/draft.txt": "draft"})
	lib := load(t, "Calls", vitro.Config{Folders: []vitro.Folder{{Path: dir + "/shelf"}, {Path: dir + "/work", Writable: true}}})
	before := appearance(dir+"/shelf", dir+"/shelf/book.txt")
	const ways = "Mode Attributes WriteTime CreationTime NativeMode NativeTimes Duplicate Replacement Folder CopyOnto"
	for way := range strings.FieldsSeq(ways) {
		t.Run(way, func(t *testing.T) {
			wantException(t, failure(lib.Call(t.Context(), "Changes::"+way, dir+"/shelf/book.txt")), "System.IO.IOException")
			equal(t, appearance(dir+"/shelf", dir+"/shelf/book.txt"), before)
			must(lib.Call(t.Context(), "Changes::"+way, dir+"/work/draft.txt"))
		})
	}
}

func testReadOnlyFolderInsideWritableOne(t *testing.T) {
	if isIsolated(t) {
		needNamespaces(t)
	}
	dir := sdktest.Folder(t, map[string]string{"site/config/key.txt": "key"})
	config := dir + "/site/config"
	call := world(t, vitro.Config{Folders: []vitro.Folder{{Path: dir, Writable: true}, {Path: config}}})
	for link, target := range map[string]string{"folder": "site/config", "file": "folder/key.txt", "new": "site/../folder/new.txt"} {
		must(call("Link", link, target))
	}
	before := appearance(config, config+"/key.txt")
	for _, refused := range [][]any{
		{"Write", "folder/key.txt"}, {"Write", "file"}, {"Write", "new"}, {"Chmod", "file"}, {"Touch", "folder/key.txt"},
		{"Delete", "folder/key.txt"}, {"MakeFolder", "folder/more"}, {"MoveFolder", "site", "moved"},
	} {
		if _, err := call(refused[0].(string), refused[1:]...); err == nil {
			t.Errorf("%v was allowed", refused)
		}
	}
	equal(t, appearance(config, config+"/key.txt"), before)
	equal(t, must(call("Read", "file")), any("key"))
	must(call("Delete", "file"))
	must(call("Write", "site/page.txt"))
}

func testNamedMutexIsSharedThroughGrantedFolder(t *testing.T) {
	temporary := []vitro.Folder{{Path: t.TempDir(), At: "/tmp", Writable: true}}
	owner := load(t, "Faulty", vitro.Config{Folders: temporary})
	sharer := world(t, vitro.Config{Folders: temporary})
	stranger := world(t, vitro.Config{})
	equal(t, must(owner.Call(t.Context(), "World::TakeMutex")), any(true))
	equal(t, []any{must(sharer("TakeMutex")), must(stranger("TakeMutex"))}, []any{false, true})
	equal(t, owner.Runtime().Close(), nil)
	wantException(t, failure(sharer("TakeMutex")), "System.Threading.AbandonedMutexException")
}
