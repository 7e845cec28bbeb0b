package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText returns a file's content as UTF-8 with no byte order mark.
func DecodeText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, err
}

// ErrEmpty reports a file of JSON that holds none.
var ErrEmpty = errors.New("the file is empty")

// DecodeJSON accepts a byte order mark, comments and trailing commas.
func DecodeJSON[T any](text []byte, into *T) error {
	text, err := DecodeText(text)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return ErrEmpty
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
