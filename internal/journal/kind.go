package journal

// A Kind says what a [Record] tells.
type Kind string

// The kinds of record. Package tenon has a public constant for each.
const (
	KindOpening  Kind = "opening"
	KindUser     Kind = "user"
	KindReply    Kind = "reply"
	KindGate     Kind = "gate"
	KindApproval Kind = "approval"
	KindStart    Kind = "start"
	KindResult   Kind = "result"
	KindRewind   Kind = "rewind"
	KindStrip    Kind = "strip"
	KindTools    Kind = "tools"
	KindSummary  Kind = "summary"
	KindRemote   Kind = "remote"
)

// A meaning is what a kind of record does to a journal.
type meaning struct {
	// fits reports whether the record can follow those before it. It must turn away
	// whatever would make apply fail, since a stored record may be damaged.
	fits func(*Journal, *Record) bool

	// apply changes the state. It cannot fail.
	apply func(*Journal, *Record)
}

// kinds has every kind of record that this program can read.
var kinds = map[Kind]meaning{
	KindOpening:  {(*Journal).fitsOpening, (*Journal).applyOpening},
	KindUser:     {(*Journal).fitsUser, (*Journal).applyUser},
	KindReply:    {(*Journal).fitsReply, (*Journal).applyReply},
	KindGate:     {(*Journal).fitsGate, (*Journal).applyGate},
	KindApproval: {(*Journal).namesOpenCall, (*Journal).applyApproval},
	KindStart:    {(*Journal).namesOpenCall, (*Journal).applyStart},
	KindResult:   {(*Journal).fitsResult, (*Journal).applyResult},
	KindRewind:   {(*Journal).namesEntry, (*Journal).applyRewind},
	KindStrip:    {(*Journal).namesEntry, (*Journal).applyStrip},
	KindTools:    {(*Journal).fitsAnywhere, (*Journal).applyTools},
	KindSummary:  {(*Journal).fitsSummary, (*Journal).applySummary},
	KindRemote:   {(*Journal).fitsAnywhere, (*Journal).applyRemote},
}

func (*Journal) fitsAnywhere(*Record) bool { return true }
