package namedmutex

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/vitro/vitro/internal/base/linux"
)

// The reasons for which a name is refused.
var (
	ErrNameEmpty   = errors.New("the name is empty after its prefix")
	ErrNameTooLong = errors.New("the name is too long")
	ErrNameInvalid = errors.New("the name has a slash or a backslash")
)

// A Name says which mutex is meant. Names that are equal mean the same one.
type Name struct {
	file string
	// isGlobal says that it is shared by all sessions, and isForUser that only the current user has it.
	isGlobal, isForUser bool
}

// ParseName takes a name as programs give it, which may begin with `Global\` or `Local\`.
func ParseName(text string, isForUser bool) (Name, error) {
	file, isGlobal := strings.CutPrefix(text, `Global\`)
	if !isGlobal {
		file = strings.TrimPrefix(text, `Local\`)
	}
	switch {
	case file == "":
		return Name{}, ErrNameEmpty
	case len(file) > linux.LongestName:
		return Name{}, ErrNameTooLong
	case strings.ContainsAny(file, `/\`):
		return Name{}, ErrNameInvalid
	}
	return Name{file, isGlobal, isForUser}, nil
}

// temporaryFolder is fixed: .NET does not consult TMPDIR for this.
const temporaryFolder = "/tmp"

// scopeFolder is the one whose lock guards the making and removing of all files below it.
func (n Name) scopeFolder() string {
	if n.isForUser {
		return fmt.Sprintf("%s/.dotnet-uid%d/shm", temporaryFolder, os.Geteuid())
	}
	return temporaryFolder + "/.dotnet/shm"
}

func (n Name) sessionFolder() string {
	if n.isGlobal {
		return path.Join(n.scopeFolder(), "global")
	}
	return path.Join(n.scopeFolder(), fmt.Sprint("session", linux.SessionID()))
}

// folderMode gives all rights to those who share the name.
func (n Name) folderMode() uint32 {
	if n.isForUser {
		return 0o700
	}
	return 0o777
}

func (n Name) fileMode() uint32 { return n.folderMode() &^ 0o111 }
