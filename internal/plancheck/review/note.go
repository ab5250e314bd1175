package review

import (
	"context"
	"errors"
	"strings"

	"github.com/tenon/tenon"
)

// A Note is a word to the reviewer on something that could not be checked, or on a comment
// that the model withdrew. It is no fault of the applicant's.
type Note struct {
	Text      string `json:"text"`
	Section   string `json:"section,omitzero"` // as the model gave it
	Place     string `json:"place,omitzero"`
	Passages  []int  `json:"passages,omitempty"`
	Withdrawn bool   `json:"withdrawn,omitzero"`
}

// String spells the note, as in "Could not check (page 3, section 405.2): the sheet is blurred."
func (n Note) String() string {
	label := "Could not check"
	if n.Withdrawn {
		label = "Withdrawn"
	}
	var where []string
	if n.Place != "" {
		where = append(where, n.Place)
	}
	if n.Section != "" {
		where = append(where, "section "+n.Section)
	}
	if where != nil {
		label += " (" + strings.Join(where, ", ") + ")"
	}
	return label + ": " + n.Text
}

type noteInput struct {
	Passage int    `json:"passage,omitempty" desc:"The passage that it concerns, if any"`
	Section string `json:"section,omitempty" desc:"The section that it concerns, if any" jsonschema:"maxLength=100"`
	Reason  string `json:"reason" desc:"What you could not check, and why" jsonschema:"maxLength=2000"`
}

func (r recorder) note(_ context.Context, in noteInput) (tenon.Output, error) {
	n := Note{Text: oneLine(in.Reason), Section: oneLine(in.Section)}
	if n.Text == "" {
		return tenon.Output{}, errors.New("reason is empty: say what you could not check, and why")
	}
	if in.Passage != 0 {
		p, err := r.submission.passage(in.Passage)
		if err != nil {
			return tenon.Output{}, err
		}
		n.Place, n.Passages = p.Place(), []int{p.Index}
	}
	return output("Noted for the reviewer.", recorded{Note: &n}), nil
}
