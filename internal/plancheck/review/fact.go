package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// A Fact is something about the project that decides which provisions apply, such as its use.
type Fact struct {
	Name     string    `json:"name"`
	Value    string    `json:"value"`
	Evidence *Evidence `json:"report,omitzero"` // nil if the reviewer gave it
}

const (
	maxGivenFacts = 100
	maxFactBytes  = 1_000
)

func (f Fact) isNamedLike(g Fact) bool { return strings.EqualFold(f.Name, g.Name) }

// givenFacts returns the reviewer's facts as they are kept.
func givenFacts(given []Fact) ([]Fact, error) {
	if len(given) > maxGivenFacts {
		return nil, fmt.Errorf("%w: a review takes at most %d facts", ErrRequest, maxGivenFacts)
	}
	var facts []Fact
	for _, g := range given {
		f := Fact{Name: oneLine(g.Name), Value: oneLine(g.Value)}
		switch {
		case f.Name == "" || f.Value == "":
			return nil, fmt.Errorf("%w: a fact needs a name and a value, such as use=office", ErrRequest)
		case len(f.Name)+len(f.Value) > maxFactBytes:
			return nil, fmt.Errorf("%w: the fact %.40q is longer than %d bytes", ErrRequest, f.Name, maxFactBytes)
		case slices.ContainsFunc(facts, f.isNamedLike):
			return nil, fmt.Errorf("%w: the fact %q is given twice", ErrRequest, f.Name)
		}
		facts = append(facts, f)
	}
	return facts, nil
}

// facts returns the reviewer's facts, and then those of the model's that have other names.
// Of two that the model gave one name, the later stands.
func (m *manifest) facts(journals []journal) []Fact {
	facts := slices.Clone(m.GivenFacts)
	if c := carriedIn(journals); c != nil {
		facts = append(facts, c.Facts...)
	}
	for _, i := range slices.Concat(m.stages()...) {
		for _, f := range journals[i].facts {
			switch old := slices.IndexFunc(facts, f.isNamedLike); {
			case old < 0:
				facts = append(facts, f)
			case facts[old].Evidence != nil:
				facts[old] = f
			}
		}
	}
	return facts
}

func factLines(facts []Fact) string {
	var b strings.Builder
	for _, f := range facts {
		source := "from the reviewer"
		if f.Evidence != nil {
			source = fmt.Sprint("passage ", f.Evidence.Passages[0]+1)
		}
		fmt.Fprintf(&b, "- %s: %s (%s)\n", f.Name, f.Value, source)
	}
	return b.String()
}

type factInput struct {
	Name  string `json:"name" desc:"In a few words, such as: use. A second fact of one name replaces the first" jsonschema:"minLength=1,maxLength=100"`
	Value string `json:"value" desc:"In a few words, such as: dental clinic" jsonschema:"minLength=1,maxLength=400"`
	placeInput
}

func (r recorder) fact(ctx context.Context, in factInput) (tenon.Output, error) {
	e, err := r.verifier(ctx).locate("quote", in.placeInput)
	if err != nil {
		return tenon.Output{}, err
	}
	f := Fact{oneLine(in.Name), oneLine(in.Value), &e}
	if f.Name == "" || f.Value == "" {
		return tenon.Output{}, errors.New("a fact needs a name and a value")
	}
	if i := slices.IndexFunc(r.given, f.isNamedLike); i >= 0 {
		return output("The reviewer has settled this, and that stands: "+r.given[i].Value, recorded{}), nil
	}
	return output("Recorded.", recorded{Fact: &f}), nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
