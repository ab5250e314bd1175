package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pass is one way of going through a submission.
type Pass string

// The passes, in the order in which they run. The last two run side by side.
const (
	Facts     Pass = "facts"     // what decides which provisions apply
	FollowUps Pass = "follow-up" // in a later round, what became of each comment
	Checks    Pass = "checks"    // each statement against the codes, part by part
	Omissions Pass = "omissions" // from the codes' contents to the report
	Conflicts Pass = "conflicts" // one thing with two values
)

var otherPasses = []Pass{Facts, Omissions, Conflicts}

const (
	// DefaultWholeBytes is the longest text that Claude is given whole: about 130,000 tokens.
	DefaultWholeBytes = 400_000

	// Parts of fewer bytes than this mean that the model has a small context.
	smallPartBytes = 8_000
)

// choosePasses returns the passes to run besides the checks.
func (m *manifest) choosePasses() ([]Pass, error) {
	given := m.GivenPasses
	switch {
	case given == nil && m.PartBytes < smallPartBytes:
		return nil, nil
	case given == nil:
		return slices.Clone(otherPasses), nil
	}
	for _, pass := range given {
		if pass != Checks && !slices.Contains(otherPasses, pass) {
			return nil, fmt.Errorf("%w: there is no pass %.40q; choose from facts, checks, omissions and conflicts", ErrRequest, pass)
		}
	}
	if !slices.Contains(given, Checks) {
		return nil, fmt.Errorf("%w: the passes must include checks", ErrRequest)
	}
	unwanted := func(pass Pass) bool { return !slices.Contains(given, pass) }
	return slices.DeleteFunc(slices.Clone(otherPasses), unwanted), nil
}

// tasks returns the review's conversations: one for each part, and then one for each other pass.
func (m *manifest) tasks() []Part {
	var tasks []Part
	for i, place := range m.Places {
		tasks = append(tasks, Part{Number: i + 1, Place: place, Status: Pending})
	}
	for _, pass := range m.Passes {
		tasks = append(tasks, Part{Pass: pass, Status: Pending})
	}
	return tasks
}

// stages groups the indexes of the tasks. Those of a stage run side by side, and are told
// what the stages before it found.
func (m *manifest) stages() [][]int {
	var first, second, checks, last []int
	for i, task := range m.tasks() {
		switch task.Pass {
		case Facts:
			first = append(first, i)
		case FollowUps:
			second = append(second, i)
		case Omissions, Conflicts:
			last = append(last, i)
		default:
			checks = append(checks, i)
		}
	}
	return [][]int{first, second, checks, last}
}

// isBasic reports whether the model gets only short instructions, the basic tools and one
// part at a time. That suits a small context, and it is how a review in format 1 began.
func (m *manifest) isBasic() bool {
	return len(m.Passes) == 0 && (m.PartBytes < smallPartBytes || m.GivenPasses == nil)
}

// isRoomy reports whether the model is known to have a long context and to take several requests at once.
func (m *manifest) isRoomy() bool {
	return strings.Contains(m.Model, "claude") && m.PartBytes >= smallPartBytes
}

// wholeBytes returns the length of the longest text that the model is given whole.
func (m *manifest) wholeBytes() int {
	if m.isRoomy() {
		return cmp.Or(m.WholeBytes, DefaultWholeBytes)
	}
	return cmp.Or(m.WholeBytes, m.PartBytes)
}

func (m *manifest) parallel() int {
	if m.isRoomy() {
		return cmp.Or(m.Limits.Parallel, 4)
	}
	return cmp.Or(m.Limits.Parallel, 1)
}
