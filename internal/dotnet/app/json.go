package app

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// readJSON decodes a file that the SDK has written, and reports whether it exists.
func readJSON[T any](files Files, path string, into *T) (exists bool, err error) {
	text, err := files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = sdk.DecodeJSON(text, into)
	}
	if errors.Is(err, sdk.ErrEmpty) {
		err = fmt.Errorf("%w; build the program again, or delete the file", err)
	}
	if err != nil {
		return true, sdk.FileError(path, err)
	}
	return true, nil
}
