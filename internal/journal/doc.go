// Package journal holds a conversation's records, the state that follows from them,
// and every decision of a run. It does no I/O and reads no clock, so the same records
// always give the same answers.
//
// A driver works in a loop. It asks [Journal.Decide] what comes next, does it, turns
// what happened into records, and gives those to [Journal.Apply]. Only Apply changes a
// journal. The methods that return records, such as [Journal.Approve] and
// [Draft.Conclude], say what should be appended and leave the appending to the driver.
//
// The files in testdata read like transcripts, and are the quickest way to see the
// rules at work. docs/reference/architecture.md has a glossary, and the steps to add a kind of record.
package journal
