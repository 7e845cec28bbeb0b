package cryptography

import (
	"bytes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/vitro/vitro/internal/runtime/vm"
)

func TestObjectsLastWhileTheyAreCounted(t *testing.T) {
	var all objects
	whole := new(collection)
	part := new(stream)
	h, firstCost := all.add(whole, 0)
	again, secondCost := all.add(whole, 0)
	if again != h || firstCost != stateCost || secondCost != 0 {
		t.Fatalf("one value got handles %d and %d, and cost %d and %d", h, again, firstCost, secondCost)
	}
	lent, _ := all.add(part, h)
	all.add(part, h)
	if ended := all.drop(h); len(ended) != 0 || all.value(lent) != part {
		t.Fatalf("%d objects ended while a reference was left", len(ended))
	}
	if ended := all.drop(h); len(ended) != 2 || all.value(lent) != nil {
		t.Fatalf("%d objects ended, want the whole and its part", len(ended))
	}
	if ended := all.drop(h); len(ended) != 0 {
		t.Error("an object ended twice")
	}
}

func TestAHeldPartOutlivesItsLender(t *testing.T) {
	var all objects
	part := new(stream)
	lender, _ := all.add(new(collection), 0)
	all.add(part, lender)
	held, _ := all.add(part, 0)
	all.drop(lender)
	if cost, count := all.totals(); all.value(held) != part || cost != stateCost || count != 1 {
		t.Errorf("%d objects are left, which cost %d", count, cost)
	}
}

func TestEachThreadHasItsLastError(t *testing.T) {
	var queue errorQueue
	one := new(vm.Thread)
	other := new(vm.Thread)
	queue.add(one, errors.New("replaced"))
	queue.add(other, errors.New("other"))
	queue.add(one, errors.New("last"))
	code := queue.take(one)
	if got := queue.text(code); got != "last" || queue.peek(one) != 0 {
		t.Errorf("took %q, and left %#x", got, queue.peek(one))
	}
	if got := queue.text(queue.peek(other)); got != "other" {
		t.Errorf("the other thread has %q", got)
	}
}

var plainText = []byte("three blocks of text, which need no padding here")

func newAES(t *testing.T, m mode, encrypts bool) *cipherState {
	s := &cipherState{suite: suite{block: aesBlock, mode: m}, encrypts: encrypts}
	if err := s.setKey([]byte("a key of 16 byte")); err != nil {
		t.Fatal(err)
	}
	s.iv = bytes.Repeat([]byte{7}, int(s.ivSize()))
	return s
}

func TestCBCContinuesAcrossCalls(t *testing.T) {
	s := newAES(t, cbc, true)
	want := make([]byte, len(plainText))
	cipher.NewCBCEncrypter(s.blocks, s.iv).CryptBlocks(want, plainText)
	text := slices.Clone(plainText)
	for block := range slices.Chunk(text, s.blocks.BlockSize()) {
		s.chain(block, block)
	}
	if !bytes.Equal(text, want) {
		t.Fatalf("encrypted to %x, want %x", text, want)
	}
	s = newAES(t, cbc, false)
	for block := range slices.Chunk(text, s.blocks.BlockSize()) {
		s.chain(block, block)
	}
	if !bytes.Equal(text, plainText) {
		t.Errorf("decrypted to %q", text)
	}
}

func TestTagsCoverTheAssociatedData(t *testing.T) {
	const tagSize = 16
	for _, m := range []mode{gcm, ccm} {
		sealer := newAES(t, m, true)
		sealer.associated = []byte("right")
		sealer.expectedTag = make([]byte, tagSize)
		sealed := make([]byte, len(plainText))
		sealer.authenticate(sealed, plainText)
		for associated, want := range map[string]bool{"right": true, "wrong": false} {
			opener := newAES(t, m, false)
			opener.associated = []byte(associated)
			opener.expectedTag = sealer.tag
			opened := make([]byte, len(sealed))
			opener.authenticate(opened, sealed)
			if got := opener.finish(); got != want || !bytes.Equal(opened, plainText) {
				t.Errorf("mode %d with the %s data gives %q, authentic: %t", m, associated, opened, got)
			}
		}
	}
}

func TestSearchForAnRSAKey(t *testing.T) {
	const bits = 1024
	key, err := searchRSA(rand.Reader, bits)
	if err != nil {
		t.Fatal(err)
	}
	if key.N.BitLen() != bits {
		t.Errorf("the key has %d bits, want %d", key.N.BitLen(), bits)
	}
	if _, err := searchRSA(iotest.ErrReader(vm.ErrEnded), bits); !errors.Is(err, vm.ErrEnded) {
		t.Errorf("with no random bytes, the search gives %v", err)
	}
}
