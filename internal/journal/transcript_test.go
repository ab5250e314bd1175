package journal_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

var update = flag.Bool("update", false, "rewrite the indented lines of the transcripts")

// In a transcript, a line at the margin is something that happens, and the indented
// lines after it are what the journal makes of that. The commands are in commands_test.go.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no transcripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if *update {
				err = os.WriteFile(path, []byte(got), 0o644)
			} else if got != string(want) {
				t.Errorf("run with -update if this is right:\n%s", udiff.Unified("want", "got", string(want), got))
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// A stage is a journal and the world around it.
type stage struct {
	t       *testing.T
	journal *journal.Journal
	stored  *journal.Journal // of the same records, after encoding and decoding
	tools   tools
	limits  journal.Limits
	now     time.Time
	out     strings.Builder
}

func play(t *testing.T, transcript string) string {
	s := &stage{t: t}
	s.reset()
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		s.out.WriteString(line)
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		command := commands[words[0]]
		if command == nil {
			t.Fatalf("there is no command %q", words[0])
		}
		command(s, words[1:])
	}
	return s.out.String()
}

func (s *stage) reset() {
	s.journal, s.stored = new(journal.Journal), new(journal.Journal)
	s.tools, s.limits = tools{}, journal.Limits{}
	s.now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
}

func (s *stage) say(format string, args ...any) { fmt.Fprintf(&s.out, "\t"+format+"\n", args...) }

// commit appends records, or shows why there are none, and then says what comes next.
func (s *stage) commit(records []*journal.Record, err error) {
	for _, r := range records {
		if err == nil {
			err = s.apply(r)
		}
	}
	if err != nil {
		s.say("error: %v", err)
		return
	}
	s.decide()
}

func (s *stage) apply(r *journal.Record) error {
	r.Version, r.Time = journal.Version, s.now
	if err := s.journal.Apply(r); err != nil {
		return err
	}
	data, err := r.Encode()
	if err == nil {
		r, err = journal.Decode(data)
	}
	if err == nil {
		err = s.stored.Apply(r)
	}
	if err != nil {
		s.t.Fatalf("%s does not survive a store: %v", data, err)
	}
	s.describe(r)
	return nil
}

// describe shows what a record says that its command did not.
func (s *stage) describe(r *journal.Record) {
	text := content.JoinText(content.Decode(r.Content), " ")
	switch {
	case r.Partial:
		s.say("kept as a part")
	case r.Discarded:
		s.say("discarded")
	case r.Kind == journal.KindResult && r.IsError:
		s.say("%s is told %q", r.Call, text)
	case r.Kind == journal.KindRewind && text != "", r.Correction:
		s.say("the model is told %q", text)
	case r.Kind == journal.KindGate:
		s.say("%s gets stricter flags", r.Plans[0].ID)
	}
}

func (s *stage) decide() {
	next := s.next(s.journal)
	if reloaded := s.next(s.stored); reloaded != next {
		s.t.Errorf("after a restart it is %q, and not %q", reloaded, next)
	}
	s.say("%s", next)
}

func (s *stage) next(j *journal.Journal) string {
	d := j.Decide(s.limits, s.now)
	line := "next: " + d.Action.String()
	for _, c := range d.Calls {
		line += " " + c.ID
	}
	switch {
	case d.Limit != nil && d.Limit.Unpriced:
		line += ", as the cost is unknown"
	case d.Limit != nil:
		line += " at " + d.Limit.Limit
	case d.Cancel != nil:
		line += ", as it is cancelled"
	case d.Denial != nil:
		line += ", as it is denied"
	case d.Fault != nil:
		line += ", as " + d.Fault.Fault
	case d.Action == journal.Finish && j.Unanswered():
		line += " with no answer"
	}
	var statuses []string
	calls := j.History.Batch()
	if calls == nil {
		calls = slices.Collect(j.Unfinished)
	}
	for _, c := range calls {
		statuses = append(statuses, c.ID+" "+c.Status.String())
	}
	if statuses != nil {
		line += " (" + strings.Join(statuses, ", ") + ")"
	}
	return line
}
