package channel

import (
	"crypto/tls"
	"encoding/binary"
	"errors"
)

// A server of TLS 1.2 may ask for a second handshake, usually to get a certificate. Go runs that inside Read, and goes
// on to wait for data without a sign that it is over. So the headers of the records are watched for the server's last
// message, which is the one after its change of ciphers.
type renegotiation struct {
	isUnderWay, hasChangedCiphers, isComplete bool
	// record is as much as has come of the current one.
	record []byte
}

const (
	changeCiphersRecord = 20
	handshakeRecord     = 22
	headerSize          = 5
)

func (c *Channel) isAskedToRenegotiate() bool {
	return !c.IsServer && c.State.Version == tls.VersionTLS12 && c.In.startsWith(handshakeRecord)
}

func (c *Channel) renegotiate() {
	c.renegotiation.isUnderWay = true
	c.start(func() error {
		_, err := c.conn.Read(make([]byte, 1))
		if err == nil {
			return errMidHandshake
		}
		if !errors.Is(err, errNoInput) {
			return err
		}
		// This only reports how the handshake went.
		return c.conn.Handshake()
	})
}

func (r *renegotiation) watch(input []byte) {
	if !r.isUnderWay {
		return
	}
	r.record = append(r.record, input...)
	for len(r.record) >= headerSize {
		size := headerSize + int(binary.BigEndian.Uint16(r.record[headerSize-2:]))
		if len(r.record) < size {
			return
		}
		r.isComplete = r.isComplete || r.hasChangedCiphers && r.record[0] == handshakeRecord
		r.hasChangedCiphers = r.hasChangedCiphers || r.record[0] == changeCiphersRecord
		r.record = r.record[size:]
	}
}
