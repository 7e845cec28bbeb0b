package compare

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"unicode/utf8"
)

// MostKept is how much of a stream is kept to show a difference in. All of it is compared.
const MostKept = 256 << 20

// An Output is what a run wrote to one stream.
type Output struct {
	Size int64
	// Digest leaves out the frames of stack traces: tail calls, line numbers and the depth of an overflow all depend on the tier.
	Digest [sha256.Size]byte
	// file holds the start of this stream, or of one with the same digest.
	file string
}

var frame = sync.OnceValue(func() *regexp.Regexp {
	const (
		frame   = ` {3,}at [^\s(][^(]*\(.*\)(?: in .*:line \d+)?`
		divider = ` *--- End of stack trace from previous location ---`
	)
	return regexp.MustCompile(`^(?:` + frame + `|` + divider + `)\r?\n$`)
})

// overflowMarks stand among the frames of a crash's stack.
var overflowMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:Repeated \d+ times:|-{32}|   \.\.\.)\n$`) })

// A lineReader yields a stream but for its stack frames, in lines, or pieces of those that are long.
type lineReader struct {
	*bufio.Reader
	// line is the number of that which the last piece is in.
	line          int
	isInsideLine  bool
	hasOverflowed bool
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{Reader: bufio.NewReaderSize(r, 64<<10)}
}

// next returns an empty piece at the end.
func (r *lineReader) next() ([]byte, error) {
	for {
		piece, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		startsLine := !r.isInsideLine
		r.isInsideLine = err != nil
		if startsLine {
			r.line++
		}
		if !startsLine || !r.isFrame(piece) {
			return piece, nil
		}
	}
}

func (r *lineReader) isFrame(line []byte) bool {
	text := bytes.TrimLeft(line, " ")
	if (bytes.HasPrefix(text, []byte("at ")) || bytes.HasPrefix(text, []byte("--- "))) && frame().Match(line) {
		return true
	}
	r.hasOverflowed = r.hasOverflowed || bytes.HasSuffix(line, []byte("Stack overflow.\n"))
	return r.hasOverflowed && overflowMarks().Match(line)
}

// A spool keeps the start of a stream, and counts all of it.
type spool struct {
	file        io.Writer
	size, limit int64
}

var errFlood = errors.New("too much output")

func (s *spool) Write(data []byte) (int, error) {
	if _, err := s.file.Write(data[:min(int64(len(data)), max(MostKept-s.size, 0))]); err != nil {
		return 0, err
	}
	s.size += int64(len(data))
	if s.limit > 0 && s.size > s.limit {
		return 0, errFlood
	}
	return len(data), nil
}

// record reads a stream to its end, or returns errFlood with what it has at the limit. Streams that agree share a file.
func record(stream io.Reader, dir string, limit int64) (Output, error) {
	file, err := os.CreateTemp(dir, "output")
	if err != nil {
		return Output{}, err
	}
	kept := &spool{file: file, limit: limit}
	hash := sha256.New()
	lines := newLineReader(io.TeeReader(stream, kept))
	buffered := bufio.NewWriter(hash)
	piece, err := lines.next()
	for ; len(piece) > 0; piece, err = lines.next() {
		_, _ = buffered.Write(piece) // A hash takes all.
	}
	_ = buffered.Flush()
	output := Output{Size: kept.size, Digest: [sha256.Size]byte(hash.Sum(nil))}
	if closing := file.Close(); closing != nil {
		return output, closing
	}
	if errors.Is(err, errFlood) {
		// Floods differ only in where they were cut, so the last will do.
		output.file = filepath.Join(dir, "flood")
	} else {
		output.file = filepath.Join(dir, fmt.Sprintf("%x", output.Digest))
	}
	return output, errors.Join(err, os.Rename(file.Name(), output.file))
}

// An Excerpt is a stream's text at the place where it departs from another's.
type Excerpt struct {
	Line int
	// Text has its line break, if it reaches one. It is empty at the end of the stream.
	Text string
}

// FirstDifference needs the files of the [Processes] that made the outputs. It reports false if what is kept is the same.
func FirstDifference(a, b Output) (excerpts [2]Excerpt, isFound bool, err error) {
	var readers [2]*lineReader
	for i, output := range []Output{a, b} {
		file, err := os.Open(output.file)
		if err != nil {
			return excerpts, false, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
		readers[i] = newLineReader(file)
	}
	for {
		var pieces [2][]byte
		for i, r := range readers {
			pieces[i], err = r.next()
			if err != nil {
				return excerpts, false, err
			}
		}
		if bytes.Equal(pieces[0], pieces[1]) {
			if len(pieces[0]) == 0 {
				return excerpts, false, nil
			}
			continue
		}
		same := 0
		for same < min(len(pieces[0]), len(pieces[1])) && pieces[0][same] == pieces[1][same] {
			same++
		}
		for i, r := range readers {
			excerpts[i] = Excerpt{r.line, around(pieces[i], same)}
		}
		return excerpts, true, nil
	}
}

// around cuts a long line down to the characters near an index.
func around(line []byte, index int) string {
	const reach = 80
	start := max(index-reach, 0)
	end := min(index+reach, len(line))
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	for end < len(line) && !utf8.RuneStart(line[end]) {
		end++
	}
	text := string(line[start:end])
	if start > 0 {
		text = "..." + text
	}
	if end < len(line) {
		text += "..."
	}
	return text
}
