package heap

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/tools/profile"
)

// ReadFile reads a snapshot that was written as JSON.
func ReadFile(path string) (*Snapshot, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, sdk.FileError(path, err)
	}
	s := new(Snapshot)
	if err := json.Unmarshal(content, s); err != nil || s.Total.Count == 0 || s.Paths == nil || hasGap(s.Tree) {
		return nil, fmt.Errorf(`%s: it is no snapshot; "vitro heap --json FILE" writes one`, path)
	}
	return s, nil
}

func hasGap(n *profile.Node) bool { return n == nil || slices.ContainsFunc(n.Children, hasGap) }
