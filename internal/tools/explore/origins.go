package explore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
)

// An origin is what edits begin with: the user's program, or an example.
type origin struct {
	Name  string `json:"name"`
	IsOwn bool   `json:"isOwn"`
	// Key names the folder of its drafts.
	Key    digest  `json:"key"`
	Drafts []draft `json:"drafts"`
	fileState
}

// A fileState is the content of an origin. In answer to the current stamp it has only that.
type fileState struct {
	// Stamp changes whenever the file is touched, and Version only when its text does.
	Stamp   string `json:"stamp"`
	Version digest `json:"version"`
	Source  string `json:"source"`
}

// A digest names some text, in hexadecimal.
type digest string

const digestSize = 16

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(fmt.Sprintf("%x", sum[:digestSize]))
}

func (d digest) isValid() bool {
	return len(d) == 2*digestSize && strings.Trim(string(d), "0123456789abcdef") == ""
}

type startResponse struct {
	// IsSource is false if the user's program is an assembly.
	IsSource bool     `json:"isSource"`
	Origins  []origin `json:"origins"`
	Passes   []string `json:"passes"`
}

func (s *Server) isSource() bool {
	return s.Program == "" || csc.IsSource(s.Program)
}

func (s *Server) start(ctx context.Context, _ struct{}) (startResponse, error) {
	r := startResponse{IsSource: s.isSource(), Passes: opt.Optional()}
	if s.Program != "" {
		// The page asks again for a file that cannot be read now, and then says why.
		state, _ := s.file(ctx, fileState{})
		r.Origins = append(r.Origins, origin{Name: filepath.Base(s.Program), IsOwn: true, Key: digestOf(s.Program), fileState: state})
	}
	paths, err := fs.Glob(files, "examples/*.cs")
	for _, each := range paths {
		text, _ := files.ReadFile(each) // It was just listed.
		_, name, _ := strings.Cut(strings.TrimSuffix(path.Base(each), ".cs"), "-")
		state := fileState{Version: digestOf(string(text)), Source: string(text)}
		r.Origins = append(r.Origins, origin{Name: strings.ReplaceAll(name, "-", " "), Key: digestOf(name), fileState: state})
	}
	for i := range r.Origins {
		r.Origins[i].Drafts = s.drafts(r.Origins[i].Key)
	}
	return r, err
}

func (s *Server) file(_ context.Context, known fileState) (fileState, error) {
	stamp, err := metadata.StampOf(s.Program, nil)
	if err != nil {
		return fileState{}, sdk.FileError(s.Program, err)
	}
	now := fileState{Stamp: fmt.Sprint(stamp)}
	if now.Stamp == known.Stamp {
		return now, nil
	}
	if !s.isSource() {
		now.Version = digestOf(now.Stamp)
		return now, nil
	}
	now.Source, err = sourcemap.Read(s.Program)
	if err != nil {
		return fileState{}, err
	}
	now.Version = digestOf(now.Source)
	return now, nil
}

// save writes some source to the user's file, unless that has changed from the version that the page has seen.
// It writes in place, which keeps links and permissions. Should that fail halfway, the draft still has the text.
func (s *Server) save(ctx context.Context, request fileState) (fileState, error) {
	if s.Program == "" || !s.isSource() {
		return fileState{}, errors.New("there is no source file to save to")
	}
	var content []byte
	if now, err := s.file(ctx, fileState{}); err == nil && now.Version != request.Version {
		return fileState{}, fmt.Errorf("%s has just changed, so it was not overwritten", filepath.Base(s.Program))
	}
	old, err := os.ReadFile(s.Program)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		content, err = encodedLike(old, request.Source)
	}
	if err == nil {
		err = os.WriteFile(s.Program, content, 0o666)
	}
	if err != nil {
		return fileState{}, fmt.Errorf("cannot save %s: %w", filepath.Base(s.Program), err)
	}
	return s.file(ctx, fileState{})
}

// encodedLike gives some text the encoding and the ends of lines that a file has.
func encodedLike(file []byte, text string) ([]byte, error) {
	var like encoding.Encoding
	switch {
	case bytes.HasPrefix(file, []byte("\xFF\xFE")):
		like = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte("\xFE\xFF")):
		like = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(file):
		return nil, errors.New("it is neither UTF-8 nor UTF-16, so the page has not shown all of its characters")
	case bytes.HasPrefix(file, []byte("\uFEFF")):
		like = unicode.UTF8BOM
	default:
		like = unicode.UTF8
	}
	old, err := like.NewDecoder().Bytes(file)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return like.NewEncoder().Bytes([]byte(text))
}
