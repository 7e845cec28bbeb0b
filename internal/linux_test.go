package internal_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// ofEveryUnix lists what any code may take from package syscall.
var ofEveryUnix = strings.Fields(`
	Errno EACCES EBADF EBUSY EDQUOT EEXIST EFAULT EINTR EINVAL EIO EISDIR ELOOP EMFILE ENFILE ENOENT ENOMEM ENOSYS
	ENAMETOOLONG ENOTDIR ENOTEMPTY EROFS ESRCH
	Signal SIGABRT SIGHUP SIGINT SIGKILL SIGPIPE SIGPROF SIGQUIT SIGTERM
	O_CLOEXEC O_CREAT O_DIRECTORY O_EXCL O_NOFOLLOW O_NONBLOCK O_RDONLY O_RDWR O_TRUNC O_WRONLY
	Stat_t S_IFDIR S_IFMT S_IFREG S_ISVTX Stat Lstat Fstat
	Open Close Seek Pwrite SetNonblock Access Chmod Fchmod Chdir Getwd Flock LOCK_EX LOCK_NB LOCK_SH LOCK_UN
	Kill SysProcAttr WaitStatus Rusage
`)

// linuxFields are those that only Linux has in the structures of that list, or that others name differently.
var linuxFields = strings.Fields("Atim Mtim Ctim Pdeathsig Cloneflags Unshareflags AmbientCaps PidFD")

var (
	kernelPath       = regexp.MustCompile(`(^|[^\w/])/(proc|sys)\b`)
	systemCallOpcode = regexp.MustCompile(`(?m)^\s*(SYSCALL|SVC)\b`)
)

// TestLinuxLiesBehindItsSeam checks all but tests, folders named linux, and assembly that is named for Linux.
func TestLinuxLiesBehindItsSeam(t *testing.T) {
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		isHidden := path != ".." && strings.HasPrefix(name, ".")
		if entry.IsDir() && (name == "linux" || name == "testdata" || isHidden) {
			return filepath.SkipDir
		}
		isGo := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		isAssembly := strings.HasSuffix(name, ".s") && !strings.Contains(name, "_linux")
		if !isGo && !isAssembly {
			return nil
		}
		source, err := os.ReadFile(path)
		if isAssembly && systemCallOpcode.Match(source) {
			t.Errorf("%s makes a system call; name the file for Linux", path)
		}
		if isGo {
			for _, use := range usesOfLinux(t, path, string(source)) {
				t.Errorf("%s is particular to Linux; reach it through base/linux", use)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestUsesOfLinuxAreFound(t *testing.T) {
	for source, want := range map[string]int{
		`import "golang.org/x/sys/unix"`:                 1,
		`import renamed "syscall"`:                       1,
		`const self = "/proc/self/exe"`:                  1,
		`var id = syscall.Gettid()`:                      1,
		`var child = syscall.SysProcAttr{Pdeathsig: 9}`:  1,
		`var missing, name = syscall.ENOENT, "/process"`: 0,
	} {
		if found := usesOfLinux(t, "p.go", "package p;"+source); len(found) != want {
			t.Errorf("%s: found %q, want %d", source, found, want)
		}
	}
}

func usesOfLinux(t *testing.T, path, source string) (uses []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if isOfLinux(node) {
			text := source[files.Position(node.Pos()).Offset:files.Position(node.End()).Offset]
			uses = append(uses, fmt.Sprintf("%s: %s", files.Position(node.Pos()), text))
		}
	}
	return uses
}

func isOfLinux(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec:
		// Under another name, the uses of syscall would go unseen.
		return node.Path.Value == `"golang.org/x/sys/unix"` || node.Path.Value == `"syscall"` && node.Name != nil
	case *ast.BasicLit:
		return node.Kind == token.STRING && kernelPath.MatchString(node.Value)
	case *ast.Ident:
		return slices.Contains(linuxFields, node.Name)
	case *ast.SelectorExpr:
		qualifier, ok := node.X.(*ast.Ident)
		return ok && qualifier.Name == "syscall" && !slices.Contains(ofEveryUnix, node.Sel.Name)
	}
	return false
}
