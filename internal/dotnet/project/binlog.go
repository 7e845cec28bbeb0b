package project

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// A buildLog is the little that vitro reads of MSBuild's binary log.
//
// The file is a compressed series of records, each with its kind and its length. A string, or a list of names and values,
// has a record of its own when it is first needed, and is referred to by number from then on.
type buildLog struct {
	// strings are all that the log holds. Among them is the path of every file that the build used or looked for.
	strings []string
	// lists hold the properties of projects, and the metadata of items.
	lists       []properties
	evaluations map[evaluationID]*evaluation
}

// properties has its names in upper case, since MSBuild ignores their case.
type properties map[string]string

func (p properties) get(name string) string  { return p[strings.ToUpper(name)] }
func (p properties) isTrue(name string) bool { return strings.EqualFold(p.get(name), "true") }

// An evaluation is one reading of a project's files. A project has one to restore, and one for each framework.
type evaluation struct {
	properties properties
	imports    []string
}

type evaluationID struct{ node, number int }

type recordKind int

const (
	endOfFile          recordKind = 0
	evaluationFinished recordKind = 15
	projectImported    recordKind = 16
	nameValueList      recordKind = 23
	stringRecord       recordKind = 24
)

const (
	// logVersion is the version of the format that this reader follows. A later log says whether such a reader can read it.
	logVersion = 18
	// firstNumber is that of the first string, and of the first list. Lower numbers stand for empty ones.
	firstNumber = 10
)

var errDamagedLog = errors.New("it is damaged")

func readBuildLog(path string) (*buildLog, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	decompressor, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(decompressor)
	if err != nil {
		return nil, err
	}
	return parseBuildLog(content)
}

func parseBuildLog(content []byte) (*buildLog, error) {
	if len(content) < 8 {
		return nil, errDamagedLog
	}
	if needed := binary.LittleEndian.Uint32(content[4:]); needed != logVersion {
		return nil, fmt.Errorf("it needs a reader of version %d, and vitro's is of version %d", needed, logVersion)
	}
	log := &buildLog{evaluations: map[evaluationID]*evaluation{}}
	file := logReader{log: log, rest: content[8:]}
	for {
		kind := recordKind(file.number())
		if kind == endOfFile {
			return log, file.err
		}
		record := logReader{log: log, rest: file.bytes(file.number())}
		record.readRecord(kind)
		if record.err != nil {
			return nil, record.err
		}
	}
}

// A logReader takes values from the front of some bytes. After an error it gives zeros.
type logReader struct {
	log  *buildLog
	rest []byte
	err  error
}

func (r *logReader) readRecord(kind recordKind) {
	switch kind {
	case stringRecord:
		r.log.strings = append(r.log.strings, string(r.rest))
	case nameValueList:
		list := properties{}
		for count := r.number(); count > 0 && r.err == nil; count-- {
			name := strings.ToUpper(r.text())
			list[name] = r.text()
		}
		r.log.lists = append(r.log.lists, list)
	case projectImported:
		e := r.eventHeader()
		r.bytes(1) // Whether the import was ignored.
		if path := r.text(); path != "" {
			e.imports = append(e.imports, path)
		}
	case evaluationFinished:
		e := r.eventHeader()
		r.number() // The project's file.
		r.number() // The global properties, which are among the others too.
		e.properties = numbered(r, r.log.lists)
	}
}

// eventFields says which of the optional fields an event has.
type eventFields int

const (
	hasContext eventFields = 1 << iota
	hasHelpKeyword
	hasMessage
	hasSender
	hasThread
	hasTimestamp
	hasSubcategory
	hasCode
	hasFile
	hasProjectFile
	hasLine
	hasColumn
	hasEndLine
	hasEndColumn
	hasArguments
	hasImportance
)

// eventHeader passes over the fields that all events have, and returns the evaluation that the event belongs to.
func (r *logReader) eventHeader() *evaluation {
	fields := eventFields(r.number())
	skip := func(each ...eventFields) {
		for _, field := range each {
			if fields&field != 0 {
				r.number()
			}
		}
	}
	skip(hasMessage)
	var id evaluationID
	if fields&hasContext != 0 {
		id.node = r.number()
		r.skipNumbers(5) // The project, target, task, submission and instance.
		id.number = r.number()
	}
	skip(hasThread, hasHelpKeyword, hasSender)
	if fields&hasTimestamp != 0 {
		r.bytes(8)
		r.number()
	}
	skip(hasSubcategory, hasCode, hasFile, hasProjectFile, hasLine, hasColumn, hasEndLine, hasEndColumn)
	if fields&hasArguments != 0 {
		r.skipNumbers(r.number())
	}
	skip(hasImportance)
	if r.log.evaluations[id] == nil {
		r.log.evaluations[id] = &evaluation{}
	}
	return r.log.evaluations[id]
}

func (r *logReader) number() int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value >= 1<<32 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return int(value)
}

func (r *logReader) skipNumbers(count int) {
	for ; count > 0 && r.err == nil; count-- {
		r.number()
	}
}

func (r *logReader) bytes(count int) []byte {
	if count > len(r.rest) {
		r.fail()
		return nil
	}
	taken := r.rest[:count]
	r.rest = r.rest[count:]
	return taken
}

func (r *logReader) text() string { return numbered(r, r.log.strings) }

// numbered reads a reference to an earlier string or list.
func numbered[T string | properties](r *logReader, earlier []T) (value T) {
	index := r.number() - firstNumber
	switch {
	case index >= len(earlier):
		r.fail()
	case index >= 0:
		value = earlier[index]
	}
	return value
}

func (r *logReader) fail() {
	r.rest = nil
	r.err = errDamagedLog
}
