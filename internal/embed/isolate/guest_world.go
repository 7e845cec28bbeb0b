//go:build linux

package isolate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// settingsOf makes grants that ask the host.
func (g *guest) settingsOf(own setup) bridge.Settings {
	s := bridge.Settings{
		MaxMemory: own.MaxMemory, MaxBytesWritten: own.MaxBytesWritten, MaxThreads: own.MaxThreads, MaxOpenFiles: own.MaxOpenFiles,
		Grace: own.Grace, Env: own.Env, Network: own.HasNetwork,
		Stdin: g.lastingStream(own.Stdin), Random: g.lastingStream(own.Random),
		Stdout: g.lastingStream(own.Stdout), Stderr: g.lastingStream(own.Stderr),
	}
	if own.Dials {
		s.Dial = g.dial
	}
	if own.HasClock {
		s.Now = g.now
	}
	for i, f := range own.Folders {
		folder := bridge.Folder{Path: f.Path, At: f.At, Writable: f.Writable}
		if f.Path == "" {
			folder.FS = distantFS{g, i}
		}
		s.Folders = append(s.Folders, folder)
	}
	return s
}

func (g *guest) completeGrants(grants *platform.Grants, own setup) {
	grants.Dir = own.Dir
	if own.Listens {
		grants.Listen = g.listen
	}
	if own.ReportsRefusals {
		grants.Refused = (&refusals{guest: g, told: map[platform.Refusal]bool{}}).tell
	}
	for i := range grants.Mounts {
		if grants.Mounts[i].IsWritable && own.MaxBytesWritten > 0 {
			grants.Mounts[i].OpenToWrite = func(within string, flags int, mode uint32) (int, error) {
				return g.openToWrite(i, within, flags, mode)
			}
		}
	}
}

func (g *guest) lastingStream(id valueID) io.ReadWriter {
	if id == 0 {
		return nil
	}
	return g.streamOf(&proxy{id, &g.peer})
}

func (g *guest) now() (now time.Time) {
	if err := g.ask(context.Background(), opNow, nil, func(x *exchange) { now = x.takeTime() }); err != nil {
		panic(err)
	}
	return now
}

// askFor returns nil if the host has no such file.
func (g *guest) askFor(request op, put func(*exchange)) (file *os.File, err error) {
	err = g.ask(context.Background(), request, put, func(x *exchange) { file = x.line.TakeFile() })
	return file, err
}

// askForFile returns a descriptor, or an error with a number.
func (g *guest) askForFile(request op, put func(*exchange)) (int, error) {
	file, err := g.askFor(request, put)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return -1, errno
	} else if err != nil {
		return -1, syscall.EACCES
	} else if file == nil {
		return -1, syscall.EMFILE
	}
	defer file.Close() //nolint:errcheck // The copy keeps it open.
	fd, err := linux.Duplicate(int(file.Fd()))
	if err == nil {
		err = syscall.SetNonblock(fd, false)
	}
	return fd, err
}

func (g *guest) askForMapping(request op, put func(*exchange)) ([]byte, error) {
	file, err := g.askFor(request, put)
	if file == nil {
		return nil, err
	}
	return sandbox.MapPrivate(file)
}

func (g *guest) openToWrite(folder int, name string, flags int, mode uint32) (int, error) {
	return g.askForFile(opOpenToWrite, func(x *exchange) {
		x.PutUint(uint64(folder))
		x.PutString(name)
		x.PutUint(uint64(uint32(flags)))
		x.PutUint(uint64(mode))
	})
}

func (g *guest) listen(network, address string) (int, error) {
	return g.askForFile(opListen, func(x *exchange) {
		x.PutString(network)
		x.PutString(address)
	})
}

// refusals tells the host of each once.
type refusals struct {
	guest *guest
	mu    sync.Mutex
	told  map[platform.Refusal]bool
}

func (r *refusals) tell(refusal platform.Refusal) {
	const most = 1000
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.told[refusal] || len(r.told) == most {
		return
	}
	r.told[refusal] = true
	_ = r.guest.ask(context.Background(), opRefused, func(x *exchange) { // It is only advice.
		x.PutUint(uint64(refusal.Need))
		x.PutString(refusal.Name)
	}, nil)
}

// An openedStream is one that the host has opened, and closes.
type openedStream struct{ *distantStream }

func (s openedStream) Close() error {
	defer s.peer.imports.release(s.id)
	return s.distantStream.Close()
}

// A distantConn has only the methods of a net.Conn that the runtime uses.
type distantConn struct {
	net.Conn
	stream openedStream
}

func (c distantConn) Read(to []byte) (int, error)    { return c.stream.Read(to) }
func (c distantConn) Write(data []byte) (int, error) { return c.stream.Write(data) }
func (c distantConn) CloseWrite() error              { return c.stream.signal(streamCloseWrite) }
func (c distantConn) Close() error                   { return c.stream.Close() }

func (g *guest) dial(ctx context.Context, _, address string) (conn net.Conn, err error) {
	err = g.ask(ctx, opDial, func(x *exchange) { x.PutString(address) }, func(x *exchange) {
		conn = distantConn{stream: openedStream{g.streamOf(x.takeProxy())}}
	})
	return conn, err
}

// A distantFS is one of the host's folders.
type distantFS struct {
	guest *guest
	index int
}

func (d distantFS) ask(request op, name string, take func(*exchange)) error {
	return d.guest.ask(context.Background(), request, func(x *exchange) {
		x.PutUint(uint64(d.index))
		x.PutString(name)
	}, take)
}

func (d distantFS) Stat(name string) (info fs.FileInfo, err error) {
	err = d.ask(opStat, name, func(x *exchange) { info = fileInfo{takeData[fileDescription](x)} })
	return info, err
}

func (d distantFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = d.ask(opReadDir, name, func(x *exchange) {
		for range x.Count() {
			entries = append(entries, fs.FileInfoToDirEntry(fileInfo{takeData[fileDescription](x)}))
		}
	})
	return entries, err
}

func (d distantFS) Open(name string) (file fs.File, err error) {
	err = d.ask(opOpen, name, func(x *exchange) {
		info := fileInfo{takeData[fileDescription](x)}
		file = distantFile{openedStream{d.guest.streamOf(x.takeProxy())}, info}
	})
	return file, err
}

type distantFile struct {
	openedStream
	info fileInfo
}

func (f distantFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type fileInfo struct{ description fileDescription }

func (i fileInfo) Name() string       { return i.description.Name }
func (i fileInfo) Size() int64        { return i.description.Size }
func (i fileInfo) Mode() fs.FileMode  { return i.description.Mode }
func (i fileInfo) ModTime() time.Time { return i.description.Modified }
func (i fileInfo) IsDir() bool        { return i.description.Mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }

// A supplier implements host.Supplier.
type supplier struct{ guest *guest }

func (s supplier) askAbout(request op, path string, take func(*exchange)) error {
	return s.guest.ask(context.Background(), request, func(x *exchange) { x.PutString(path) }, take)
}

func (s supplier) Describe(path string) (described *app.App, err error) {
	err = s.askAbout(opDescribe, path, func(x *exchange) { described = takeData[app.Description](x).App(s.isFile) })
	return described, err
}

func (s supplier) ReadFile(path string) (content []byte, err error) {
	err = s.askAbout(opReadFile, path, func(x *exchange) { content = append(content, x.Bytes()...) })
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errno}
	}
	return content, err
}

func (s supplier) isFile(path string) bool {
	_, err := s.ReadFile(path)
	return err == nil
}

func (s supplier) Read(name codecache.Fingerprint) []byte {
	g := s.guest
	g.readingPack.Lock()
	defer g.readingPack.Unlock()
	if g.packs[name] == nil {
		g.packs[name], _ = g.askForMapping(opReadPack, func(x *exchange) { putData(x, name) }) // Without it, the code is compiled.
	}
	return g.packs[name]
}

func (supplier) Write(codecache.Fingerprint, ...[]byte) {}

func (s supplier) Identify(path string, module *metadata.Module) (content codecache.Fingerprint) {
	// The host knows those of the frameworks and the bundle without reading them.
	_ = s.askAbout(opIdentify, path, func(x *exchange) { content = takeData[codecache.Fingerprint](x) }) // Zero is for none.
	if content != (codecache.Fingerprint{}) {
		return content
	}
	if module != nil {
		return codecache.FingerprintOf(module.Image())
	}
	if image, err := s.ReadFile(path); err == nil {
		return codecache.FingerprintOf(image)
	}
	return content
}
