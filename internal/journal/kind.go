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
	KindPost     Kind = "post"
	KindCancel   Kind = "cancel"
	KindEdit     Kind = "edit"
	KindSuspend  Kind = "suspend"
	KindProgress Kind = "progress"
	KindWake     Kind = "wake"
	KindDetach   Kind = "detach"
	KindArrival  Kind = "arrival"
	KindFlatten  Kind = "flatten"
	KindHold     Kind = "hold"
	KindVerdict  Kind = "verdict"
	KindUpgrade  Kind = "upgrade"
	KindFork     Kind = "fork"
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
	KindApproval: {(*Journal).fitsApproval, (*Journal).applyApproval},
	KindStart:    {(*Journal).namesOpenCall, (*Journal).applyStart},
	KindResult:   {(*Journal).fitsResult, (*Journal).applyResult},
	KindRewind:   {(*Journal).fitsRewind, (*Journal).applyRewind},
	KindStrip:    {(*Journal).namesEntry, (*Journal).applyStrip},
	KindTools:    {(*Journal).fitsAnywhere, (*Journal).applyTools},
	KindSummary:  {(*Journal).fitsSummary, (*Journal).applySummary},
	KindRemote:   {(*Journal).fitsAnywhere, (*Journal).applyRemote},
	KindPost:     {(*Journal).hasContent, (*Journal).applyPost},
	KindCancel:   {(*Journal).fitsAnywhere, (*Journal).applyCancel},
	KindEdit:     {(*Journal).fitsGate, (*Journal).applyEdit},
	KindSuspend:  {(*Journal).namesOpenCall, (*Journal).applySuspend},
	KindProgress: {(*Journal).namesCall, (*Journal).applyProgress},
	KindWake:     {(*Journal).namesOpenCall, (*Journal).applyWake},
	KindDetach:   {(*Journal).fitsDetach, (*Journal).applyDetach},
	KindArrival:  {(*Journal).fitsArrival, (*Journal).applyArrival},
	KindFlatten:  {(*Journal).fitsAnywhere, (*Journal).applyFlatten},
	KindHold:     {(*Journal).fitsHold, (*Journal).applyHold},
	KindVerdict:  {(*Journal).betweenReplies, (*Journal).applyVerdict},
	KindUpgrade:  {(*Journal).fitsOpening, (*Journal).applyUpgrade},
	KindFork:     {(*Journal).fitsGate, (*Journal).applyFork},
}

func (*Journal) fitsAnywhere(*Record) bool { return true }
