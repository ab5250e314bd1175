package tenon_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// facts are what a storm has seen for itself, to hold against the journals.
type facts struct {
	serial int          // the last number given to a reply or a mark
	sound  map[int]bool // by reply; see compose
	billed map[int]bool // by reply

	// Each message and each answer has a mark of its own.
	seen   map[string]bool // by the model
	owed   map[string]debt // it was accepted, so the model must see it
	barred map[string]bool // a hook denied or held it, and no one approved it

	runs     []handlerRun
	approved map[callKey][]string // the edits that may have been accepted, with "" for none
	quiet    map[string]quiet     // by the conversation at the top
	tops     map[string]string    // that one, by each stored conversation
}

func newFacts() facts {
	return facts{
		sound: map[int]bool{}, billed: map[int]bool{}, seen: map[string]bool{}, owed: map[string]debt{}, barred: map[string]bool{},
		approved: map[callKey][]string{}, quiet: map[string]quiet{}, tops: map[string]string{},
	}
}

// A debt says where a message or an answer went.
type debt struct {
	top, call string
	nested    bool
}

// A callKey has the conversation at the top, since a fork has the same ids for its calls.
type callKey struct{ top, call string }

type handlerRun struct {
	callKey
	tool, task string
	woken      int
}

// quiet tells whether a cancel is the last word in a conversation.
type quiet struct {
	stirs, stirring int // what may have undone one: how often it began or ended, and how many go on
	cancelled       bool
	effects         int // since then
}

var marks = regexp.MustCompile(`mark-\d+`)

func (s *storm) newMark() (mark string) {
	s.note(func() {
		s.serial++
		mark = fmt.Sprint("mark-", s.serial)
	})
	return mark
}

func (s *storm) noteApproval(key callKey, edit string, err error) {
	if err == nil || errors.Is(err, errDown) {
		s.note(func() { s.approved[key] = append(s.approved[key], edit) })
	}
}

// noteRun allows one side effect after a cancel, whose start may have been recorded before it.
func (s *storm) noteRun(scope tenon.Scope, task string) {
	run := handlerRun{callKey{scope.Metadata["top"], scope.Call.ID}, scope.Call.Name, task, scope.Woken}
	s.note(func() {
		s.runs = append(s.runs, run)
		q := s.quiet[run.top]
		if !q.cancelled || s.rough || run.tool == "read" || run.tool == "watch" {
			return
		}
		q.effects++
		s.quiet[run.top] = q
		if q.effects > 1 {
			s.t.Errorf("%s ran after a cancel", run.call)
		}
	})
}

// noteCommit checks that no tool with a side effect starts after a cancel, at any depth.
// The caller holds the lock.
func (s *storm) noteCommit(b tenon.Batch) {
	if b.At == 0 {
		s.tops[b.ID] = b.Metadata["top"]
		return
	}
	if s.quiet[s.tops[b.ID]].cancelled && !s.rough && bytes.Contains(b.Records[0], []byte(`"kind":"start"`)) {
		s.t.Errorf("record %d of %s starts a call after a cancel", b.At, b.ID)
	}
}

// checkReplay compares a Conversation that has been at work with one that reads its journal afresh.
func (s *storm) checkReplay(live *tenon.Conversation) {
	_, err := live.Refresh(s.t.Context())
	must(s.t, err)
	describe := func(v any) string {
		data, err := json.Marshal(v)
		must(s.t, err)
		return string(data)
	}
	if s.store != nil {
		replayed := s.load(live.ID())
		equal(s.t, describe(replayed.History()), describe(live.History()))
		equal(s.t, describe(replayed.Result()), describe(live.Result()))
	} else if live.Result().State != tenon.StateRunning {
		for e := range live.Follow(s.t.Context(), -1) {
			equal(s.t, describe(e.Result), describe(live.Result()))
		}
	}
}

// conversations returns those at the top and, if there is a store, the sub-agents' too.
func (s *storm) conversations() []*tenon.Conversation {
	if s.store == nil {
		return append(slices.Clone(s.forked), s.conv)
	}
	var ids []string
	s.note(func() { ids = slices.Sorted(maps.Keys(s.tops)) })
	var all []*tenon.Conversation
	for _, id := range ids {
		all = append(all, s.load(id))
	}
	return all
}

func (s *storm) audit() {
	all := s.conversations()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.auditRuns()
	s.auditMarks(all)
	s.auditUsage(all)
	for _, c := range all {
		s.auditJournal(c)
	}
}

func (s *storm) auditRuns() {
	ran := map[handlerRun]bool{}
	for _, run := range s.runs {
		mayRepeat := slices.Contains([]string{"read", "watch", "put"}, run.tool)
		if ran[run] && !mayRepeat {
			s.t.Errorf("%+v ran twice", run)
		}
		ran[run] = true
		needsApproval := run.tool == "pay" || strings.Contains(run.task, doubtful)
		if needsApproval && !slices.Contains(s.approved[run.callKey], marks.FindString(run.task)) {
			s.t.Errorf("%+v ran with no approval of that input", run)
		}
		if strings.Contains(run.task, forbidden) {
			s.t.Errorf("%+v ran, though a hook denied it", run)
		}
	}
}

func (s *storm) auditMarks(all []*tenon.Conversation) {
	for mark, barred := range s.barred {
		if barred && s.seen[mark] {
			s.t.Errorf("the model saw %s, which a hook kept from it", mark)
		}
	}
	for mark, d := range s.owed {
		if s.seen[mark] || d.nested && s.store == nil {
			continue
		}
		excuses := func(c *tenon.Conversation) bool { return c.Metadata()["top"] == d.top && d.isExcused(mark, c) }
		if !slices.ContainsFunc(all, excuses) {
			s.t.Errorf("%s was accepted for %+v, and the model never saw it", mark, d)
		}
	}
}

// isExcused reports whether c has the input, and has rewound it or is a sub-agent's that never finished.
func (d debt) isExcused(mark string, c *tenon.Conversation) bool {
	for _, r := range c.History() {
		isAbout := len(r.Calls) > 0 && r.Calls[0].ID == d.call || len(r.Content) > 0 && marks.FindString(r.Content[0].Text()) == mark
		if isAbout && (r.Rewound || d.nested && c.Result().State != tenon.StateDone) {
			return true
		}
	}
	return false
}

func (s *storm) auditUsage(all []*tenon.Conversation) {
	var billed, counted int64
	for serial := range s.billed {
		billed += int64(serial)
	}
	for _, c := range all {
		if c.Parent() == "" {
			counted += c.Result().Total.InputTokens
		}
	}
	if counted > billed || counted < billed && !s.rough {
		s.t.Errorf("the conversations count %d tokens, and the server billed %d", counted, billed)
	}
}

// auditJournal checks that only a cancel drops a sound reply, and that no call outlives one.
func (s *storm) auditJournal(c *tenon.Conversation) {
	cancelled := false
	var planned []string // since the last cancel
	for i, r := range c.History() {
		switch r.Kind {
		case tenon.KindCancel:
			cancelled, planned = true, nil
		case tenon.KindUser:
			cancelled = false
		case tenon.KindReply:
			isWhole := r.StopReason != ""
			if r.Unsent && isWhole && s.sound[int(r.Usage.InputTokens)] || cancelled && !r.Unsent {
				s.t.Errorf("reply %d of %s is unsent: %v; cancelled: %v", i, c.ID(), r.Unsent, cancelled)
			}
			if interrupted := !isWhole && len(r.Content) > 0; interrupted && !cancelled {
				s.t.Errorf("reply %d of %s was interrupted with no cancel", i, c.ID())
			}
			for _, call := range r.Calls {
				planned = append(planned, call.ID)
			}
		case tenon.KindStart:
			if !slices.Contains(planned, r.Calls[0].ID) {
				s.t.Errorf("record %d of %s starts a call that was cancelled", i, c.ID())
			}
		}
	}
}

// tally counts what the storm has reached, so that a reader can see what the test covers.
func (s *storm) tally(met map[string]int) {
	for _, c := range s.conversations() {
		parent := c.Parent()
		switch {
		case parent == "":
			met["depth 0"]++
		case strings.HasPrefix(parent, "top"):
			met["depth 1"]++
		default:
			met["depth 2"]++
		}
		for _, r := range c.History() {
			met[string(r.Kind)]++
		}
	}
}

// explain prints the journals of a storm that has failed.
func (s *storm) explain() {
	if !s.t.Failed() {
		return
	}
	var out strings.Builder
	for _, c := range s.conversations() {
		parent := c.Parent()
		fmt.Fprintf(&out, "\n%s, under %s: %s", c.ID(), cmp.Or(parent, "none"), c.Result().State)
		for i, r := range c.History() {
			fmt.Fprintf(&out, "\n%3d %s %s %s tokens=%d unsent=%v rewound=%v", i, r.Time.Format("05.0000"), r.Kind, r.StopReason, r.Usage.InputTokens, r.Unsent, r.Rewound)
			for _, b := range r.Content {
				fmt.Fprintf(&out, " %.30q", cmp.Or(b.Text(), b.Type()))
			}
			for _, call := range r.Calls {
				fmt.Fprintf(&out, " %s#%s", call.Name, call.ID)
				if call.Result != nil {
					fmt.Fprintf(&out, " %.60q", call.Result.Text())
				}
			}
		}
	}
	s.t.Logf("rough: %v; one handle: %v; a store: %v%s", s.rough, s.sameHandle, s.store != nil, &out)
}
