package terminal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/vitro/vitro/internal/tools/listing"
)

const prompt = "(vitro) "

// newReader returns a function that reads a command. A terminal gets editing and a history. From anything else it echoes the commands,
// so that the output reads as a session.
func newReader(in *os.File, out io.Writer) func() (string, error) {
	fd := int(in.Fd())
	if !term.IsTerminal(fd) {
		lines := bufio.NewScanner(in)
		return func() (string, error) {
			if !lines.Scan() {
				return "", cmp.Or(lines.Err(), io.EOF)
			}
			_, err := fmt.Fprintln(out, prompt+listing.Escape(lines.Text()))
			return lines.Text(), err
		}
	}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{interruptless{in}, out}, prompt)
	return func() (line string, err error) {
		before, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = editor.SetSize(width, height) // It fails only to write.
		}
		line, err = editor.ReadLine()
		return line, errors.Join(err, term.Restore(fd, before))
	}
}

// An interruptless reader has Ctrl+C clear the line. The editor would take it for the end of the input, and the program would be lost.
type interruptless struct{ io.Reader }

func (r interruptless) Read(p []byte) (int, error) {
	const ctrlC, ctrlU = 3, 21
	n, err := r.Reader.Read(p)
	for i := range p[:n] {
		if p[i] == ctrlC {
			p[i] = ctrlU
		}
	}
	return n, err
}
