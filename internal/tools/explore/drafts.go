package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A draft is text that was typed into the page. It is a file that is named by its content, and is replaced only by the page
// that went on from it. So two pages that edit one program each keep their own.
type draft struct {
	ID     digest `json:"id"`
	Source string `json:"source"`
	// Base is the version of the origin that the edits began with.
	Base digest    `json:"base"`
	Time time.Time `json:"time"`
}

// DefaultDrafts returns the folder for drafts. It is not among the caches, since nothing can make them again.
func DefaultDrafts() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is no folder to keep edits in; set XDG_STATE_HOME: %w", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "vitro", "explore"), nil
}

func (s *Server) draftPath(key, id digest) string {
	return filepath.Join(s.Drafts, string(key), string(id)+".json")
}

// drafts returns those of an origin that can be read, the newest first.
func (s *Server) drafts(key digest) (all []draft) {
	entries, _ := os.ReadDir(filepath.Join(s.Drafts, string(key))) // There is no folder before the first edit.
	for _, each := range entries {
		var d draft
		content, err := os.ReadFile(filepath.Join(s.Drafts, string(key), each.Name()))
		if err == nil && filepath.Ext(each.Name()) == ".json" && json.Unmarshal(content, &d) == nil {
			all = append(all, d)
		}
	}
	slices.SortFunc(all, func(a, b draft) int { return b.Time.Compare(a.Time) })
	return all
}

type keepRequest struct {
	Key digest `json:"key"`
	// Source is nil when there are no edits any more.
	Source *string `json:"source"`
	Base   digest  `json:"base"`
	// Replaces is the draft that this one goes on from, or "".
	Replaces digest `json:"replaces"`
}

// keep returns the name of the new draft, or "". It removes the old one only once the new one is written.
func (s *Server) keep(_ context.Context, request keepRequest) (id digest, err error) {
	if !request.Key.isValid() || request.Replaces != "" && !request.Replaces.isValid() {
		return "", errors.New("the request names no draft")
	}
	if request.Source != nil {
		id = digestOf(*request.Source)
		d := draft{ID: id, Source: *request.Source, Base: request.Base, Time: time.Now()}
		if err := d.write(s.draftPath(request.Key, id)); err != nil {
			return "", err
		}
	}
	if request.Replaces != "" && request.Replaces != id {
		if err := os.Remove(s.draftPath(request.Key, request.Replaces)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return id, nil
}

func (d draft) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "*.new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(d), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
