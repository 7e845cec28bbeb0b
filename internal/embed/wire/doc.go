// Package wire carries messages between two processes, neither of which need trust the other.
//
// A [Conn] has many [Line]s. On each, the two sides take turns, so a line serves one call at a time, with the calls back that it makes.
// A message goes over a stream as a frame. But a wake-up costs more than most calls, so whoever waits for a message first watches a
// mailbox in shared memory for a moment (mailbox.go). codec.go has the parts that a message is made of.
package wire
