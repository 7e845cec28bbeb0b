package host

import (
	"os"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/host/bundle"
)

// ExecutableConfig returns the configuration of a built executable that lies in a folder. That is the program's base directory,
// and shows the bundle's content.
//
// .NET's generic host reads settings and pages from its content root, which is the working folder unless something says otherwise.
// If the program brings such files and the working folder has none, the content root becomes the executable's folder. If the
// working folder has some, it stays the content root, and shows the bundle's content too.
func ExecutableConfig(b *bundle.Bundle, dir string) Config {
	config := Config{App: b.AppIn(dir), Bundle: b, Environment: os.Environ(), Stderr: os.Stderr}
	if len(b.Beside) == 0 {
		return config
	}
	content := b.BesideFolder()
	dirs := []string{dir}
	_, isHosted := config.App.Resolve("Microsoft.Extensions.Hosting")
	switch {
	case !isHosted || !slices.ContainsFunc(content.List(bundle.AppDir), b.IsHostContent):
	case slices.ContainsFunc(config.Environment, setsContentRoot):
	case hasHostContent(".", b):
		dirs = append(dirs, ".")
	default:
		for _, name := range contentRootVariables {
			config.OwnVariables = append(config.OwnVariables, name+"="+dir)
		}
	}
	config.Overlay = platform.NewOverlay(content, dirs...)
	return config
}

// contentRootVariables are read by the generic host and by the web host.
var contentRootVariables = []string{"DOTNET_CONTENTROOT", "ASPNETCORE_CONTENTROOT"}

// setsContentRoot ignores the case of a variable's name, as the hosts do.
func setsContentRoot(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return value != "" && slices.Contains(contentRootVariables, strings.ToUpper(name))
}

func hasHostContent(dir string, b *bundle.Bundle) bool {
	entries, _ := os.ReadDir(dir) // The host could not watch a folder that cannot be read.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return b.IsHostContent(entry.Name()) })
}
