package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host/bundle"
)

// A build, unlike a publish, makes no wwwroot. It writes a manifest with this ending, which says where each page's file lies: in
// the project, in its obj folder, or in a package.
const staticAssetsEnding = ".staticwebassets.runtime.json"

// endpointsEnding is that of the manifest from which ASP.NET Core serves the pages. Both a build and a publish write it.
const endpointsEnding = ".staticwebassets.endpoints.json"

type staticAssets struct {
	ContentRoots []string
	Root         assetNode
}

// An assetNode is a file or a folder of the web root.
type assetNode struct {
	Children map[string]assetNode
	Asset    *struct {
		ContentRootIndex int
		SubPath          string
	}
}

// takeStaticAssets puts together the wwwroot that a publish would have made.
func (ch *chooser) takeStaticAssets() error {
	manifest := ch.program.besideMain(staticAssetsEnding)
	text, err := os.ReadFile(manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var assets staticAssets
	if err == nil {
		err = json.Unmarshal(text, &assets)
	}
	if err != nil {
		return sdk.FileError(manifest, err)
	}
	if err := ch.takeAssetNode(assets.Root, bundle.WebRoot, assets.ContentRoots); err != nil {
		return fmt.Errorf("%s: %w; build the project again, or give vitro the project or its published folder", manifest, err)
	}
	return nil
}

func (ch *chooser) takeAssetNode(node assetNode, name string, roots []string) error {
	if asset := node.Asset; asset != nil {
		if asset.ContentRootIndex < 0 || asset.ContentRootIndex >= len(roots) {
			return fmt.Errorf("it has no content root for %s", name)
		}
		file := filepath.Join(roots[asset.ContentRootIndex], asset.SubPath)
		if _, err := os.Stat(file); err != nil {
			return sdk.FileError(file, err)
		}
		ch.take(name, file)
	}
	for child, below := range node.Children {
		if !filepath.IsLocal(child) {
			return fmt.Errorf("%q is no name for a file of %s", child, name)
		}
		if err := ch.takeAssetNode(below, path.Join(name, child), roots); err != nil {
			return err
		}
	}
	return nil
}
