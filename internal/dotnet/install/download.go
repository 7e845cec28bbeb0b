package install

import (
	"context"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// releaseIndex is a releases.json. The newest release comes first.
type releaseIndex struct {
	Releases []struct {
		SDK releasePart `json:"sdk"`
		Web releasePart `json:"aspnetcore-runtime"`
	} `json:"releases"`
}

type releasePart struct {
	Version string        `json:"version"`
	Files   []releaseFile `json:"files"`
}

type releaseFile struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	SHA512 string `json:"hash"`
}

// fromArchive unpacks nothing before the checksum agrees, and moves the result into place only when it is whole.
func (in Installer) fromArchive(ctx context.Context, p product, prefix string) error {
	version, file, err := in.newestArchive(ctx, p)
	if err != nil {
		return fmt.Errorf("cannot find %s in the list of .NET releases: %w; check the network, or %s", p.title, err, installByHand)
	}
	if err := os.MkdirAll(prefix, 0o777); err != nil {
		return err
	}
	archive, err := os.Create(filepath.Join(prefix, "download.tar.gz"))
	if err != nil {
		return err
	}
	defer func() {
		_ = archive.Close()
		_ = os.Remove(archive.Name())
	}()

	in.logf("Downloading %s %s from %s\n", p.title, version, file.URL)
	if err := in.download(ctx, file, archive); err != nil {
		return fmt.Errorf(`cannot download %s: %w; run "vitro setup" again`, p.title, err)
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return err
	}
	root := string(sdk.RootIn(prefix))
	if err := unpack(archive, root+".partial"); err != nil {
		return fmt.Errorf("cannot unpack %s: %w", file.URL, err)
	}
	return os.Rename(root+".partial", root)
}

func (in Installer) newestArchive(ctx context.Context, p product) (version string, file releaseFile, err error) {
	response, err := get(ctx, in.Index)
	if err != nil {
		return "", releaseFile{}, err
	}
	defer func() { _ = response.Body.Close() }()
	var index releaseIndex
	if err := json.NewDecoder(response.Body).Decode(&index); err != nil {
		return "", releaseFile{}, fmt.Errorf("%s: %w", in.Index, err)
	}
	name := p.archive + "-" + sdk.RuntimeIdentifier() + ".tar.gz"
	for _, release := range index.Releases {
		for _, part := range []releasePart{release.SDK, release.Web} {
			if i := slices.IndexFunc(part.Files, func(file releaseFile) bool { return file.Name == name }); i >= 0 {
				return part.Version, part.Files[i], nil
			}
		}
	}
	return "", releaseFile{}, fmt.Errorf("%s lists no %s", in.Index, name)
}

func (in Installer) download(ctx context.Context, file releaseFile, into io.Writer) error {
	response, err := get(ctx, file.URL)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	hash := sha512.New()
	bar := &progressBar{out: in.Log, animate: in.Animate, total: response.ContentLength}
	_, err = io.Copy(io.MultiWriter(into, hash, bar), response.Body)
	bar.finish()
	if err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, file.SHA512) {
		return fmt.Errorf("its SHA-512 checksum is %s, but the list of releases says %s", got, file.SHA512)
	}
	return nil
}

func get(ctx context.Context, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	// The checksum is that of the compressed file, so the client must not inflate it on the way.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}
	return response, nil
}
