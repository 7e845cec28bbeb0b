// Package explore serves the views of IL, IR and machine code as a page.
//
// The page runs code, so the server answers only on loopback, to its own page, and with the token that it made.
//
// server.go routes the requests: origins.go reads and saves programs, drafts.go keeps edits, and compile.go, view.go and
// run.go do as they are named. methods.go lists and finds methods. flame.go makes a graph of a pprof profile, for
// allocations.go and heap.go. The page itself is in the folder page.
package explore

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/typesys/types"
)

//go:embed page examples
var files embed.FS

// Config says what to explore.
type Config struct {
	// Program is a C# file or an assembly, or "" for the examples alone.
	Program   string
	Framework sdk.Framework
	// Heap, if not nil, is all that is shown. Then nothing is compiled or run.
	Heap *Snapshot
	// Vitro is the command that runs programs, each in a process of its own.
	Vitro string
	// Drafts is the folder that keeps what is typed into the page, from one run of the server to the next.
	Drafts string
	// Port is zero for any that is free.
	Port uint16
	// Timeout bounds a run.
	Timeout time.Duration
}

// A Server is the page's other end.
type Server struct {
	Config
	listener net.Listener
	token    string
	scratch  string

	// building is held by the one compilation, and running by the one run.
	building, running sync.Mutex
	// builds holds each build by the name that the page knows it by.
	builds sync.Map
}

// Listen returns a server that has its port.
func Listen(config Config) (s *Server, err error) {
	s = &Server{Config: config, token: rand.Text()}
	s.listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", config.Port))
	if err != nil {
		return nil, err
	}
	s.scratch, err = os.MkdirTemp("", "vitro-")
	if err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// URL returns the page's address, with the token.
func (s *Server) URL() string { return fmt.Sprintf("http://%v/?token=%s", s.listener.Addr(), s.token) }

func (s *Server) routes() http.Handler {
	page, _ := fs.Sub(files, "page") // The name is valid.
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	if s.Heap != nil {
		home := func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "heap.html") }
		routes.Handle("GET /{$}", s.withToken(http.HandlerFunc(home)))
		routes.Handle("POST /api/heap", s.withToken(endpoint(s.heap)))
		return routes
	}
	routes.Handle("GET /{$}", s.withToken(http.FileServerFS(page)))
	routes.Handle("POST /api/start", s.withToken(endpoint(s.start)))
	routes.Handle("POST /api/file", s.withToken(endpoint(s.file)))
	routes.Handle("POST /api/save", s.withToken(endpoint(s.save)))
	routes.Handle("POST /api/keep", s.withToken(endpoint(s.keep)))
	routes.Handle("POST /api/compile", s.withToken(endpoint(s.compile)))
	routes.Handle("POST /api/view", s.withToken(endpoint(s.view)))
	routes.Handle("POST /api/run", s.withToken(http.HandlerFunc(s.serveRun)))
	return routes
}

// Serve answers until the context ends, and then stops what is running and removes its files.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.guarded(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stopWatching()
	err := server.Serve(s.listener)
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	// Wait for the compilation and the run that use the scratch folder, and let no other begin.
	s.building.Lock()
	s.running.Lock()
	return errors.Join(err, os.RemoveAll(s.scratch))
}

// guarded refuses what another site sends, also under a name that it has made to lead here.
func (s *Server) guarded(next http.Handler) http.Handler {
	port := s.listener.Addr().(*net.TCPAddr).Port
	hosts := []string{fmt.Sprint("127.0.0.1:", port), fmt.Sprint("localhost:", port)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); !slices.Contains(hosts, r.Host) || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "vitro answers only its own page, at the address that it printed", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (s *Server) withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) == 0 {
			http.Error(w, "the token is missing or old; open the address that vitro explore printed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// mostRequest bounds a request, and so the source.
const mostRequest = 4 << 20

func decode[Request any](w http.ResponseWriter, r *http.Request) (request Request, err error) {
	// Only once the body is read to its end does the server notice that the page hangs up.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostRequest))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return request, fmt.Errorf("the source is larger than %d MB", mostRequest>>20)
	}
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	return request, err
}

// endpoint makes a handler of a function from one JSON value to another.
func endpoint[Request, Response any](answer func(context.Context, Request) (Response, error)) http.Handler {
	catching := func(ctx context.Context, request Request) (_ Response, err error) {
		defer types.Catch(&err)
		return answer(ctx, request)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var response Response
		request, err := decode[Request](w, r)
		if err == nil {
			response, err = catching(r.Context(), request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(response) // The page has gone.
	})
}
