package control

import (
	"errors"
	"fmt"
	"io"
	"net"
)

// The reasons for which a process cannot be reached. Each follows "process N" in a message.
var (
	ErrNoProcess    = errors.New("does not exist")
	ErrOtherUser    = errors.New("belongs to another user")
	ErrNotListening = errors.New("runs no program on vitro, or does not let itself be asked")
)

// Dial connects to a service of one of this user's processes.
func Dial(process int, service string) (net.Conn, error) {
	claimed, err := listeners()
	if err != nil {
		return nil, err
	}
	s, err := socketOf(process, claimed[process])
	if err != nil {
		return nil, err
	}
	return dialSocket(s.name, process, service)
}

func dialSocket(name string, process int, service string) (net.Conn, error) {
	conn, err := net.Dial("unix", name)
	if err != nil {
		return nil, fmt.Errorf("process %d cannot be reached: %w", process, err)
	}
	if err := greet(conn, process, service); err != nil {
		return nil, errors.Join(fmt.Errorf("process %d %w", process, err), conn.Close())
	}
	return conn, nil
}

func greet(conn net.Conn, process int, service string) error {
	other, err := peerOf(conn)
	switch {
	case err != nil:
		return fmt.Errorf("cannot be identified: %w", err)
	case !isOwnUser(other.user):
		return ErrOtherUser
	case other.process != process:
		return ErrNotListening
	}
	if _, err := io.WriteString(conn, service+"\n"); err != nil {
		return fmt.Errorf("does not answer: %w", err)
	}
	refusal, err := readGreeting(conn)
	switch {
	case err != nil:
		return fmt.Errorf("does not answer: %w", err)
	case refusal != "":
		return fmt.Errorf("refuses: %s", refusal)
	}
	return nil
}
