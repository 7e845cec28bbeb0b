package build

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host/bundle"
)

// These functions tell what kind of thing a file or a folder is. Patterns are matched with path.Match, or compiled where they are
// used: a variable of the package would be compiled each time that any program starts.

func fitsAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		fits, _ := path.Match(pattern, name) // The patterns are constants.
		return fits
	})
}

func isNativeLibrary(name string) bool { return fitsAny(path.Base(name), "*.so", "*.so.[0-9]*") }

// isCode reports whether a file is one that a program waits for as it starts.
func isCode(name string) bool {
	return isNativeLibrary(name) || fitsAny(path.Base(name), "*.dll", "*.pdb")
}

// frameworkIn returns the name of the shared framework in a folder, or "". One lies in shared/NAME/VERSION, with its manifest.
func frameworkIn(dir string) string {
	shared, name := filepath.Split(filepath.Dir(dir))
	if filepath.Base(shared) != "shared" || sdk.CheckFile(filepath.Join(dir, name+".deps.json")) != nil {
		return ""
	}
	return name
}

// hasOtherUses reports whether a folder is plainly more than a program's: it holds sources, or is one that everything is put in.
func hasOtherUses(dir string) bool {
	home, _ := os.UserHomeDir()
	for _, common := range []string{"/", os.TempDir(), home, filepath.Join(home, "Desktop"), filepath.Join(home, "Downloads")} {
		if resolved, err := filepath.EvalSymlinks(common); err == nil && resolved == dir {
			return true
		}
	}
	entries, _ := os.ReadDir(dir) // The caller reports a folder that cannot be read.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return fitsAny(entry.Name(), ".git", "*.csproj", "*.fsproj", "*.vbproj", "*.sln", "*.slnx")
	})
}

// isInside reports whether a link leads to something under a folder whose path has no links.
func isInside(dir, link string) bool {
	target, err := filepath.EvalSymlinks(link)
	return err == nil && strings.HasPrefix(target, dir+"/")
}

// isForOtherSystem reports whether a folder is runtimes/RID, with a package's files for a system that is not this one.
func isForOtherSystem(dir string) bool {
	parent, rid := filepath.Split(dir)
	if filepath.Base(parent) != "runtimes" || slices.Contains(app.CompatibleRIDs(), rid) {
		return false
	}
	entries, _ := os.ReadDir(dir) // A file has none.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return fitsAny(entry.Name(), "native", "lib") })
}

// isOtherBuild reports whether the SDK has built the same program into a folder, as it does into publish/, or vitro into a file.
func (ch *chooser) isOtherBuild(file string, info fs.FileInfo) bool {
	if info.IsDir() {
		manifest := filepath.Base(ch.program.besideMain(".deps.json"))
		return sdk.CheckFile(filepath.Join(file, manifest)) == nil
	}
	return bytes.HasSuffix(readPart(file, max(info.Size()-int64(len(bundle.EndMark)), 0)), []byte(bundle.EndMark))
}

// isPartOfDotnet reports whether a file is there for .NET's own runtime: its launcher, what starts that under IIS, or the copy
// of it that a self-contained program has.
func (ch *chooser) isPartOfDotnet(file, name string) bool {
	if file == ch.program.besideMain("") {
		return app.IsExecutable(file)
	}
	return fitsAny(name, "web.config", "*"+staticAssetsEnding, "createdump", "libcoreclr*.so", "libclrgc*.so", "libclrjit.so",
		"libhostfxr.so", "libhostpolicy.so", "libmscordaccore.so", "libmscordbi.so", "libSystem.*Native*.so")
}

// mayBePrivate reports whether a file might not be meant for all who get the program. A project has said what it publishes.
// For one C# file the SDK publishes all the JSON and configuration files that are under the same folder.
func (ch *chooser) mayBePrivate(file, name string) bool {
	base := path.Base(name)
	isPublic := topOf(name) == bundle.WebRoot || isCode(name)
	switch {
	case ch.program.IsHostContent(name) || name == bundle.WebRoot+"/.well-known":
		return false
	case !ch.config.IsPublished || !isInside(ch.config.App.BaseDir, file):
		return strings.HasPrefix(base, ".") || !isPublic && looksSecret(file) && !ch.isMentioned(base)
	case !ch.config.isFromOneFile() || isPublic:
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(ch.config.Source), name))
	return err == nil && fitsAny(base, "*.json", "*.config") && !ch.isMentioned(base)
}

// looksSecret knows stores of keys and passwords by their names, and private keys in PEM by their content.
func looksSecret(file string) bool {
	return fitsAny(strings.ToLower(filepath.Base(file)), "*.pfx", "*.p12", "*.snk", "*.jks", "*.kdbx", "*.key", "*.env", "key-*-*-*.xml",
		"secret", "secrets", "secret.*", "secrets.*", "credentials", "credentials.*") || holdsPrivateKey(file)
}

func holdsPrivateKey(file string) bool {
	start := readPart(file, 0)
	if !bytes.Contains(start, []byte("PRIVATE KEY")) {
		return false
	}
	// A script that handles keys has the heading too, but no key after it. JSON writes a line's end as two characters.
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+([\w+/]{32}|Proc-Type)`).Match(start)
}

// readPart returns up to 64 KB of a file from an offset, or nothing if it cannot be read.
func readPart(name string, offset int64) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // It was only read.
	part, _ := io.ReadAll(io.NewSectionReader(file, offset, 64<<10))
	return part
}

// isMentioned reports whether the main assembly's literals or the program's settings hold a file's name.
func (ch *chooser) isMentioned(base string) bool {
	return ch.program.main.HasInUserStrings(base) || strings.Contains(ch.settings, base)
}

// settingsIn returns the text of all the settings files in a folder.
func settingsIn(dir string, b *bundle.Bundle) string {
	var text []byte
	entries, _ := os.ReadDir(dir) // The caller reports a folder that cannot be read.
	for _, entry := range entries {
		if b.IsHostContent(entry.Name()) && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // Bundling it meets the error again.
			decoded, _ := sdk.DecodeText(content)
			text = append(text, decoded...)
		}
	}
	return string(text)
}
