package sandbox

import (
	"errors"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// A Socket is a stream between a process and its parent. Files can go along, but only to the process: the kernel drops those that it sends.
type Socket struct {
	*net.UnixConn
	// control is nil in the parent.
	control []byte
	// files are those that have come, and have not been taken. Only the goroutine that reads may take them.
	files []*os.File
}

func socketPair() (own *Socket, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	own, err = newSocket(ends[0], false)
	if err != nil {
		return nil, nil, errors.Join(err, unix.Close(ends[1]))
	}
	return own, os.NewFile(uintptr(ends[1]), "socket"), nil
}

// newSocket takes a descriptor over.
func newSocket(fd int, takesFiles bool) (*Socket, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close() //nolint:errcheck // The connection has a copy.
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	s := &Socket{UnixConn: conn.(*net.UnixConn)}
	if takesFiles {
		s.control = make([]byte, unix.CmsgSpace(4))
	}
	return s, nil
}

func (s *Socket) Read(to []byte) (int, error) {
	if s.control == nil {
		return s.UnixConn.Read(to)
	}
	n, controlSize, flags, _, err := s.ReadMsgUnix(to, s.control)
	if err != nil {
		return 0, err
	}
	if flags&unix.MSG_CTRUNC != 0 {
		s.files = append(s.files, nil) // The process has no room for another.
	}
	messages, _ := unix.ParseSocketControlMessage(s.control[:controlSize])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			s.files = append(s.files, os.NewFile(uintptr(fd), "received"))
		}
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// WriteWith writes a few bytes, and sends a file along.
func (s *Socket) WriteWith(data []byte, file *os.File) (err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	n := 0
	controlErr := raw.Control(func(fd uintptr) { n, _, err = s.WriteMsgUnix(data, unix.UnixRights(int(fd)), nil) })
	if err == nil && controlErr == nil && n < len(data) {
		_, err = s.Write(data[n:])
	}
	return errors.Join(controlErr, err)
}

// TakeFile returns the first file that came with what has been read, or nil.
func (s *Socket) TakeFile() *os.File {
	if len(s.files) == 0 {
		return nil
	}
	first := s.files[0]
	s.files = s.files[1:]
	return first
}
