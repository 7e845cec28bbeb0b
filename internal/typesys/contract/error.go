package contract

import "fmt"

const (
	// SupportedVersions are the versions of .NET whose class library vitro runs.
	SupportedVersions = "10.0.x"
	// CheckedVersion is the one that the declarations were taken from.
	CheckedVersion = "10.0.12"
)

// An Error says that CoreLib lacks something that vitro needs.
type Error struct {
	// Missing is a phrase such as "the type System.Array".
	Missing string
	// Version and Path are CoreLib's.
	Version, Path string
}

func (e *Error) Error() string {
	return fmt.Sprintf("the class library of .NET %s lacks %s, which vitro needs (in %s). vitro supports .NET %s and was checked "+
		"against %s; use that version, or a newer vitro", e.Version, e.Missing, e.Path, SupportedVersions, CheckedVersion)
}

// AsError returns what recover returned if that is an [*Error], and otherwise nil.
func AsError(failure any) *Error {
	err, _ := failure.(*Error)
	return err
}

// Catch, when deferred, turns a panic with an [*Error] into *err. Other panics go on.
func Catch(err *error) {
	failure := recover()
	if missing := AsError(failure); missing != nil {
		*err = missing
	} else if failure != nil {
		panic(failure)
	}
}
