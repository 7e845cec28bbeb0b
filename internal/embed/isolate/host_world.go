//go:build linux

package isolate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A world serves the grants that are the host's own: its streams, clock, connections and file systems.
type world struct {
	rt *Runtime
	// lasting counts the exports that the guest keeps for all its life.
	lasting int
	// memory and written count the files that the guest cannot make itself. roots has the folders of the latter, by their indices.
	memory, written *sandbox.Ledger
	roots           map[int]*os.Root
	// opened counts the connections and files that the host has open for the guest.
	opened atomic.Int32

	askingTime sync.Mutex
	// printing is held during a write to either standard stream, and guards printed.
	printing sync.Mutex
	printed  int64
}

func (w *world) open(rt *Runtime) (own setup, err error) {
	const spareFiles = 64
	c := &rt.config
	w.rt = rt
	w.memory = sandbox.NewMemoryLedger(c.MaxOpenFiles + spareFiles)
	w.written = sandbox.NewDiskLedger(c.MaxOpenFiles + spareFiles)
	own = setup{
		Container: container.Current().Summary(),
		MaxMemory: c.MaxMemory, MaxBytesWritten: c.MaxBytesWritten, MaxThreads: c.MaxThreads, MaxOpenFiles: c.MaxOpenFiles, Grace: c.Grace,
		Stdin: w.exportReader(c.Stdin, true), Random: w.exportReader(c.Random, false),
		Stdout: w.exportOutput(c.Stdout), Stderr: w.exportOutput(c.Stderr),
		Env: c.Env, HasNetwork: c.Network, Dials: c.Dial != nil, HasClock: c.Now != nil,
	}
	if rt.supply.shared.Bundle == nil {
		own.Framework = rt.supply.shared.App.Framework.Dir
	}
	w.lasting = rt.exports.count() + len(c.Imports)
	w.roots = map[int]*os.Root{}
	for i, f := range c.Folders {
		own.Folders = append(own.Folders, folderSetup{f.Path, f.At, f.Writable})
		if !f.Writable || c.MaxBytesWritten == 0 {
			continue
		}
		root, err := rt.process.OpenRoot(f.Path)
		if err != nil {
			return own, fmt.Errorf("Config.Folders: %w", err)
		}
		w.roots[i] = root
	}
	return own, nil
}

func (w *world) close() {
	w.memory.Close()
	w.written.Close()
	for _, root := range w.roots {
		_ = root.Close() // It was only opened.
	}
}

func (w *world) exportReader(reader io.Reader, isSecret bool) valueID {
	if reader == nil {
		return 0
	}
	return w.rt.exports.add(&servedStream{reader: reader, isSecret: isSecret})
}

func (w *world) exportOutput(writer io.Writer) valueID {
	if writer == nil && w.rt.config.MaxOutput == 0 {
		return 0
	} else if writer == nil {
		writer = io.Discard
	}
	return w.rt.exports.add(&servedStream{writer: output{w, writer}, isSecret: true})
}

// An output is a standard stream. It takes what fits the limit, and then ends the runtime.
type output struct {
	world *world
	to    io.Writer
}

func (o output) Write(data []byte) (n int, err error) {
	w := o.world
	limit := w.rt.config.MaxOutput
	w.printing.Lock()
	defer w.printing.Unlock()
	fitting := data
	if limit > 0 {
		fitting = data[:min(int64(len(data)), limit-w.printed)]
	}
	w.printed += int64(len(fitting))
	n, err = o.to.Write(fitting)
	if len(fitting) < len(data) {
		err = w.rt.config.Facade.Limit("MaxOutput", fmt.Sprint(limit, " bytes"))
		w.rt.kill(err)
	}
	return n, err
}

func (w *world) serve(request op, x *exchange) {
	c := &w.rt.config
	switch {
	case request == opNow && c.Now != nil:
		w.askingTime.Lock()
		defer w.askingTime.Unlock()
		x.putTime(c.Now())
	case request == opDial && c.Dial != nil:
		w.serveDial(x)
	case request == opListen && c.program != nil && c.program.Listen != nil:
		w.serveListen(x)
	case request == opRefused && c.program != nil:
		c.program.Refused(platform.Refusal{Need: platform.Need(x.UpTo(int(platform.LastNeed))), Name: x.takeName()})
	case request == opStat, request == opReadDir, request == opOpen:
		w.serveFS(request, x)
	case request == opOpenToWrite:
		w.serveOpenToWrite(x)
	case request == opMemoryFile:
		x.putFile(w.memory.NewMemoryFile())
	default:
		wire.Require(false, "it has asked for what it has not been granted")
	}
}

// takeName reads a path or an address.
func (x *exchange) takeName() string {
	const longest = 4096
	name := x.Bytes()
	if len(name) > longest {
		failOn(syscall.ENAMETOOLONG)
	}
	return string(name)
}

func (x *exchange) putFile(file *os.File, err error) {
	failOn(withoutText(err))
	x.file = file
}

// reserve counts something that is about to be opened. The function undoes that, once.
func (w *world) reserve() (giveBack func()) {
	if int(w.opened.Add(1)) > w.rt.config.MaxOpenFiles {
		w.opened.Add(-1)
		failOn(syscall.EMFILE)
	}
	return sync.OnceFunc(func() { w.opened.Add(-1) })
}

// exportOpened gives the guest a stream that the host closes if the guest does not.
func (w *world) exportOpened(x *exchange, s *servedStream, closer io.Closer, giveBack func()) {
	s.isSecret = true
	var isClosed atomic.Bool
	s.close = sync.OnceValue(func() error {
		defer isClosed.Store(true)
		return closer.Close()
	})
	// It counts until it is both closed and forgotten.
	s.onRelease = func() {
		if isClosed.Load() {
			giveBack()
			return
		}
		go func() {
			defer giveBack()
			_ = s.close() // Nobody is left to tell.
		}()
	}
	x.putID(w.rt.exports.add(s))
}

func (w *world) serveDial(x *exchange) {
	address := x.takeName()
	giveBack := w.reserve()
	ctx, cancel := context.WithCancel(x.cancellable(w.rt.life))
	var conn net.Conn
	defer func() {
		if conn == nil {
			cancel()
			giveBack()
		}
	}()
	dialed, err := w.rt.config.Dial(ctx, "tcp", address)
	if err == nil && dialed == nil {
		err = errors.New("no connection")
	}
	failOn(withoutText(err))
	conn = dialed
	s := &servedStream{reader: conn, writer: conn}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		s.closeWrite = half.CloseWrite
	}
	w.exportOpened(x, s, conn, func() {
		cancel()
		giveBack()
	})
}

func (w *world) serveListen(x *exchange) {
	network := x.takeName()
	wire.Require(network == "tcp" || network == "tcp4" || network == "tcp6", "it has named no network")
	listener, err := w.rt.config.program.Listen(network, x.takeName())
	failOn(withoutText(err))
	defer listener.Close() //nolint:errcheck // The file keeps it open.
	x.putFile(listener.File())
}

func (w *world) serveOpenToWrite(x *exchange) {
	root := w.roots[x.UpTo(len(w.rt.config.Folders))]
	wire.Require(root != nil, "it has no such folder")
	name := x.takeName()
	flags := x.UpTo(math.MaxUint32)
	x.putFile(w.written.OpenToWrite(root, name, flags, fs.FileMode(x.UpTo(math.MaxUint32))))
}

func (w *world) serveFS(request op, x *exchange) {
	folders := w.rt.config.Folders
	index := x.UpTo(len(folders))
	wire.Require(index < len(folders) && folders[index].FS != nil, "it has no such folder")
	files := folders[index].FS
	name := x.takeName()
	if !fs.ValidPath(name) {
		failOn(fs.ErrInvalid)
	}
	switch request {
	case opStat:
		x.putDescription(fs.Stat(files, name))
	case opReadDir:
		entries, err := fs.ReadDir(files, name)
		failOn(withoutText(err))
		x.PutCount(len(entries))
		for _, entry := range entries {
			putData(x, fileDescription{Name: entry.Name(), Mode: entry.Type()})
		}
	default:
		w.serveOpen(x, files, name)
	}
}

func (w *world) serveOpen(x *exchange, files fs.FS, name string) {
	giveBack := w.reserve()
	file, err := files.Open(name)
	if err != nil {
		giveBack()
		failOn(withoutText(err))
	}
	info, err := file.Stat()
	if err != nil {
		giveBack()
		err = errors.Join(err, file.Close())
	}
	x.putDescription(info, err)
	w.exportOpened(x, &servedStream{reader: file}, file, giveBack)
}

func (x *exchange) putDescription(info fs.FileInfo, err error) {
	failOn(withoutText(err))
	putData(x, fileDescription{info.Name(), info.Size(), info.Mode(), info.ModTime()})
}
