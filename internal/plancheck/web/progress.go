package web

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// A progress is what this server knows of a review, beyond what is stored.
type progress struct {
	Stamp   string // set while it runs the review, and changed by each event
	Failure error  // why the last run stopped early

	active []string      // the names of the conversations that are under way
	latest []review.Step // in the order in which they finished

	Waits   []wait // of the conversations that the model is keeping waiting
	Retries []wait // the last few of the run
}

// A wait is what keeps a conversation from its next reply.
type wait struct {
	Task  string
	At    time.Time // of the retry
	Retry string    // why the last try failed, if one did
	Now   string    // how the present try stands, once there is news of it
}

const (
	latestSteps = 3
	keptRetries = 100
)

// after returns the progress after an event. It shares no memory that a later call changes.
func (p progress) after(e review.Event) progress {
	p.Stamp = rand.Text()
	p.Waits = waitsAfter(p.Waits, e)
	switch e.Kind {
	case review.EventRetry:
		kept := p.Retries[max(0, len(p.Retries)+1-keptRetries):]
		p.Retries = append(slices.Clip(kept), retryOf(e))
	case review.EventPart:
		p.active = append(slices.Clip(p.active), e.Part.Name())
	case review.EventPartEnd:
		p.active = where(p.active, func(name string) bool { return name != e.Part.Name() })
	case review.EventStep:
		p.latest = lastSteps(append(slices.Clip(p.latest), *e.Step))
	}
	return p
}

func retryOf(e review.Event) wait { return wait{Task: e.Part.Name(), At: time.Now(), Retry: e.Text} }

// waitsAfter returns the waits after an event. Any progress ends its conversation's wait.
func waitsAfter(waits []wait, e review.Event) []wait {
	waits = slices.Clone(waits)
	i := slices.IndexFunc(waits, func(w wait) bool { return w.Task == e.Part.Name() })
	if i < 0 {
		i, waits = len(waits), append(waits, wait{Task: e.Part.Name()})
	}
	switch e.Kind {
	case review.EventRetry:
		waits[i] = retryOf(e)
	case review.EventWait:
		waits[i].Now = e.Text
	default:
		waits = slices.Delete(waits, i, i+1)
	}
	return waits
}

func lastSteps(steps []review.Step) []review.Step { return steps[max(0, len(steps)-latestSteps):] }

func (p *reviewPage) LatestSteps() []review.Step {
	if p.Stamp == "" { // another process runs it
		return lastSteps(p.Steps)
	}
	return p.latest
}

// A stage is a pass, with its conversations: one for each part in the checks, and else one.
type stage struct {
	Pass  review.Pass
	Tasks []task
}

type task struct {
	review.Part
	Steps []review.Step
}

var passes = []review.Pass{review.Facts, review.FollowUps, review.Checks, review.Omissions, review.Conflicts}

// Stages returns the review's passes, in order.
func (p *reviewPage) Stages() []stage {
	steps := map[string][]review.Step{}
	for _, step := range p.Steps {
		steps[taskName(step)] = append(steps[taskName(step)], step)
	}
	var list []stage
	for _, pass := range passes {
		parts := where(p.Others, func(part review.Part) bool { return part.Pass == pass })
		if pass == review.Checks {
			parts = p.Parts
		}
		s := stage{Pass: pass}
		for _, part := range parts {
			if part.Status == review.Pending && slices.Contains(p.active, part.Name()) {
				part.Status = review.Running
			}
			s.Tasks = append(s.Tasks, task{part, steps[part.Name()]})
		}
		if s.Tasks != nil {
			list = append(list, s)
		}
	}
	return list
}

// taskName names the conversation in which a step was taken.
func taskName(step review.Step) string { return review.Part{Number: step.Part, Pass: step.Pass}.Name() }

// Skipped names the optional passes that the review does not have, as in "omissions or conflicts".
func (p *reviewPage) Skipped() string {
	var names []string
	for _, pass := range []review.Pass{review.Facts, review.Omissions, review.Conflicts} {
		if !slices.Contains(p.Passes, pass) {
			names = append(names, string(pass))
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
