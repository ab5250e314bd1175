package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

// A runFilter is the flags that choose the runs to list or to total.
type runFilter struct {
	states       []string
	newer, older runAge
	metadata     runMetadata
	parent       string
}

func (f *runFilter) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.states, "state", nil, "only runs in these `states`: running, waiting, done, stopped")
	flags.Var(&f.newer, "newer-than", "only runs that changed within this `age`, such as 90m, 12h or 7d")
	flags.Var(&f.older, "older-than", "only runs that have not changed for this `age`")
	flags.Var(&f.metadata, "meta", "only runs with this `KEY=VALUE` in their metadata; repeat it to require several")
	flags.StringVar(&f.parent, "parent", "", "the runs of this `run`'s sub-agents, which are otherwise left out")
}

func (f *runFilter) options() *store.ListOptions {
	return &store.ListOptions{
		States: runStates(f.states), Since: f.newer.moment, Before: f.older.moment,
		Metadata: f.metadata, Parent: f.parent,
	}
}

// A runMetadata is a flag that takes one pair each time it is given. The value may
// have any character, so it is not split at commas.
type runMetadata map[string]string

func (m *runMetadata) Set(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write KEY=VALUE, as in tenant=acme")
	}
	earlier, repeated := (*m)[key]
	if repeated && earlier != value {
		return fmt.Errorf("a run has one value for %s, and must match every --meta; run the command once for each", shellWord(key))
	}
	if *m == nil {
		*m = runMetadata{}
	}
	(*m)[key] = value
	return nil
}

func (m *runMetadata) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(*m)) {
		pairs = append(pairs, key+"="+(*m)[key])
	}
	return strings.Join(pairs, " ")
}

func (m *runMetadata) Type() string { return "pair" }

func runStates(names []string) (states []tenon.State) {
	for _, name := range names {
		states = append(states, tenon.State(strings.ToLower(strings.TrimSpace(name))))
	}
	return states
}

// A runAge is a flag for a moment in the past, given as how long ago it was.
type runAge struct {
	text   string
	moment time.Time
}

var runAgeInDays = regexp.MustCompile(`^(\d{1,5})([dw])$`)

func (a *runAge) Set(text string) error {
	a.text = strings.TrimSpace(text)
	if m := runAgeInDays.FindStringSubmatch(a.text); m != nil {
		days, _ := strconv.Atoi(m[1])
		if m[2] == "w" {
			days *= 7
		}
		a.moment = time.Now().UTC().AddDate(0, 0, -days)
		return nil
	}
	d, err := time.ParseDuration(a.text)
	if err != nil || d < 0 {
		return errors.New("write a number and a unit: s, m (minutes), h, d or w")
	}
	a.moment = time.Now().Add(-d)
	return nil
}

func (a *runAge) String() string { return a.text }
func (a *runAge) Type() string   { return "age" }
