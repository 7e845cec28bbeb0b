package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// readJSON decodes a file that may have a byte order mark, comments and trailing commas, and reports whether it exists.
func readJSON[T any](files Files, path string, into *T) (exists bool, err error) {
	text, err := files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = decodeJSON(text, into)
	}
	if err != nil {
		return true, sdk.FileError(path, err)
	}
	return true, nil
}

func decodeJSON[T any](text []byte, into *T) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty; build the program again, or delete the file")
	}
	// The added line break ends a comment on the last line.
	standard, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = json.Unmarshal(standard, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(standard[:mismatch.Offset], []byte("\n"))
		place := "." + strings.ReplaceAll(mismatch.Field, "rollSettings.", "") // The path names embedded structs too.
		return fmt.Errorf("line %d: a JSON %s does not belong at %q", line, mismatch.Value, place)
	}
	return err
}
