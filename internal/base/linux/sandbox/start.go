package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The names that the stages are started under. The orders are the only argument.
const (
	setupName    = "vitro-sandbox-setup"
	confinedName = "vitro-sandbox"
)

// orders are a policy with the parent's ids, which a new namespace hides.
type orders struct {
	Policy
	User, Group int
}

// The descriptors that a process inherits, after the standard ones.
const (
	socketFD = 3 + iota
	sharedFD
	firstUnusedFD
)

// The statuses of a first stage that fails. It gives the reason on its standard error.
const (
	statusFailed       = 125
	statusNoNamespaces = 126
)

var errNoNamespaces = errors.New("user namespaces are not allowed")

// Once namespaces have worked, a failure is an error and no reason to do without them.
var haveNamespacesWorked, haveNamespacesFailed atomic.Bool

// A Process is one that is confined. It dies with its parent.
type Process struct {
	Socket *Socket
	// Shared is memory that the process can change at any time. The caller unmaps it with [Unshare].
	Shared []byte

	command *exec.Cmd
	// done is closed once it has been reaped, and lastWords is set.
	done      chan struct{}
	lastWords string
}

// Start returns once the new process has called [Enter]. If the kernel lacks something, the error matches [errors.ErrUnsupported].
func Start(ctx context.Context, policy Policy, sharedSize int) (*Process, error) {
	if err := errors.Join(checkProgram(), checkLandlock(), checkSeccomp()); err != nil {
		return nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	if policy.uses(Namespaces) && !haveNamespacesFailed.Load() {
		p, err := start(ctx, policy, sharedSize)
		if err == nil {
			haveNamespacesWorked.Store(true)
		}
		if !errors.Is(err, errNoNamespaces) || haveNamespacesWorked.Load() {
			return p, err
		}
		haveNamespacesFailed.Store(true)
	}
	policy.Without |= Namespaces
	for _, n := range policy.nestings() {
		const format = "%w: %s is to be read-only inside the writable %s, which takes user namespaces, and this system does not allow them"
		return nil, fmt.Errorf(format, errors.ErrUnsupported, n.inner, n.outer)
	}
	return start(ctx, policy, sharedSize)
}

// checkProgram makes sure that starting the executable again runs this package.
var checkProgram = sync.OnceValue(func() error {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-buildmode" && setting.Value != "exe" && setting.Value != "pie" {
				return fmt.Errorf("a sandbox starts the program again, but -buildmode=%s has made no executable", setting.Value)
			}
		}
	}
	if _, err := os.Stat(ownExecutable); err != nil {
		return fmt.Errorf("a sandbox needs /proc: %w", err)
	}
	return nil
})

const ownExecutable = "/proc/self/exe"

func start(ctx context.Context, policy Policy, sharedSize int) (*Process, error) {
	p := &Process{command: commandFor(policy), done: make(chan struct{})}
	if err := p.spawn(sharedSize); err != nil {
		if policy.uses(Namespaces) && isRefusal(err) {
			return nil, fmt.Errorf("%w: %w", errNoNamespaces, err)
		}
		return nil, fmt.Errorf("starting a sandbox: %w", err)
	}
	stop := context.AfterFunc(ctx, p.Kill)
	_, err := io.ReadFull(p.Socket, make([]byte, 1))
	isInTime := stop()
	if err == nil && isInTime {
		return p, nil
	}
	if err != nil {
		<-p.done // It is on its way out, and its status says why.
	}
	p.Close()
	Unshare(p.Shared)
	switch {
	case !isInTime:
		return nil, ctx.Err()
	case p.command.ProcessState.ExitCode() == statusNoNamespaces:
		return nil, fmt.Errorf("%w: %s", errNoNamespaces, p.lastWords)
	}
	return nil, fmt.Errorf("a sandbox did not start: %s", p.Ending())
}

// isRefusal knows the errors by which systems forbid user namespaces.
func isRefusal(err error) bool {
	errno, _ := errors.AsType[unix.Errno](err)
	return errno == unix.EPERM || errno == unix.EACCES || errno == unix.EINVAL || errno == unix.ENOSPC || errno == unix.ENOSYS
}

func commandFor(policy Policy) *exec.Cmd {
	encoded, _ := json.Marshal(orders{policy, os.Geteuid(), os.Getegid()}) // It has nothing that JSON lacks.
	attributes := &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGKILL}
	if policy.uses(Namespaces) {
		attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS
		if !policy.Listens && !policy.Connects {
			attributes.Cloneflags |= unix.CLONE_NEWNET
		}
		// Without these Go would fork, which takes a large program long and can fail. So the process maps its ids itself.
		attributes.Cloneflags |= unix.CLONE_VFORK | unix.CLONE_VM
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETFCAP}
	}
	environment := []string{}
	if path, ok := os.LookupEnv(libraryPath); ok {
		environment = append(environment, libraryPath+"="+path)
	}
	return &exec.Cmd{Path: ownExecutable, Args: []string{setupName, string(encoded)}, Env: environment, Dir: "/", SysProcAttr: attributes}
}

// spawn gives the process no descriptor of a file, whose mode it could change.
func (p *Process) spawn(sharedSize int) (err error) {
	own, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close() //nolint:errcheck // The process has its own.
	words, stderr, err := os.Pipe()
	if err != nil {
		return errors.Join(err, own.Close())
	}
	defer stderr.Close() //nolint:errcheck // Likewise.
	file, shared, err := share(sharedSize)
	if err != nil {
		return errors.Join(err, own.Close(), words.Close())
	}
	defer file.Close() //nolint:errcheck // Likewise.
	p.command.Stdin = stderr
	p.command.Stdout = stderr
	p.command.Stderr = stderr
	p.command.ExtraFiles = []*os.File{theirs, file}
	if err := startOnLastingThread(p.command); err != nil {
		Unshare(shared)
		return errors.Join(err, own.Close(), words.Close())
	}
	p.Socket = own
	p.Shared = shared
	go p.await(words)
	return nil
}

// await keeps the start of what the process prints, which is Go's report if it crashes. A process that prints more gets an error.
func (p *Process) await(words *os.File) {
	const mostWords = 2 << 10
	const patience = 100 * time.Millisecond
	text := make(chan []byte)
	go func() {
		read, _ := io.ReadAll(io.LimitReader(words, mostWords))
		_ = words.Close()
		text <- read
	}()
	_ = p.command.Wait() // Its state tells all.
	// The pipe's other end can outlast the process, in a message that nobody reads.
	_ = words.SetReadDeadline(time.Now().Add(patience))
	first, _, _ := strings.Cut(strings.TrimSpace(string(<-text)), "\n")
	p.lastWords = strings.Trim(fmt.Sprintf("%q", first), `"`)
	close(p.done)
}

// lastingThread runs functions on a thread that never ends. The kernel kills a child when the thread that made it does.
var lastingThread = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func startOnLastingThread(command *exec.Cmd) error {
	result := make(chan error)
	lastingThread() <- func() { result <- command.Start() }
	return <-result
}

// ID returns the number by which the parent knows the process.
func (p *Process) ID() int { return p.command.Process.Pid }

// Kill does not wait.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // It fails only if the process has ended.
}

// Done is closed when nothing is left of the process.
func (p *Process) Done() <-chan struct{} { return p.done }

// Close kills the process, and waits until it is gone.
func (p *Process) Close() {
	p.Kill()
	<-p.done
	_ = p.Socket.Close() // It may be closed already.
}

// Ending says how a process that is done has ended.
func (p *Process) Ending() string {
	if p.lastWords == "" {
		return p.command.ProcessState.String()
	}
	return fmt.Sprintf("%s (%v)", p.lastWords, p.command.ProcessState)
}
