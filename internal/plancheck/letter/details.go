package letter

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Details are what a letter says that a review does not. Any may be empty in a draft.
type Details struct {
	Office Office `json:"-"` // kept once for the data folder

	Reviewer      string `json:"reviewer"`
	ReviewerTitle string `json:"reviewer_title"`
	Addressee     string `json:"addressee"`
	Project       string `json:"project"`
	Permit        string `json:"permit"`
	Language      string `json:"language"` // "en", "fr", or empty for the report's
}

// An Office sends letters.
type Office struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Closing string `json:"closing"` // a paragraph before the signature
}

// A Field is one of the details, as a form or a flag offers it.
type Field struct {
	Name, Label, Hint string
	Value             *string

	OfOffice bool
	HasLines bool
	Required bool // to issue a letter
}

// Fields returns the fields of d, which point into it.
func (d *Details) Fields() []Field {
	return []Field{
		{Name: "addressee", Label: "Addressee", Hint: "name and address", Value: &d.Addressee, HasLines: true, Required: true},
		{Name: "project", Label: "Project", Hint: "name and site", Value: &d.Project, HasLines: true, Required: true},
		{Name: "permit", Label: "Permit number", Value: &d.Permit},
		{Name: "reviewer", Label: "Reviewer", Hint: "who signs", Value: &d.Reviewer, Required: true},
		{Name: "reviewer-title", Label: "Reviewer's title", Value: &d.ReviewerTitle},
		{Name: "language", Label: "Language", Hint: "of the fixed words", Value: &d.Language},
		{Name: "office", Label: "Office", Value: &d.Office.Name, OfOffice: true, Required: true},
		{Name: "office-address", Label: "Office's address", Hint: "with telephone and email", Value: &d.Office.Address, OfOffice: true, HasLines: true},
		{Name: "closing", Label: "Closing paragraph", Hint: "such as how to resubmit", Value: &d.Office.Closing, OfOffice: true, HasLines: true},
	}
}

// Missing returns the names of the fields that must be filled before a letter is issued.
func (d *Details) Missing() []string {
	var names []string
	for _, f := range d.Fields() {
		if f.Required && *f.Value == "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// Set changes fields, by name. It changes all that it is given even if it returns an error.
func (d *Details) Set(changes map[string]string) error {
	var failed error
	for _, f := range d.Fields() {
		value, given := changes[f.Name]
		if !given {
			continue
		}
		*f.Value = strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
		if err := f.check(); err != nil {
			failed = fmt.Errorf("%w: %w", ErrDetails, err)
		}
	}
	return failed
}

func (f Field) check() error {
	value, most := *f.Value, 200
	if f.HasLines {
		most = 2000
	}
	switch {
	case !utf8.ValidString(value):
		return fmt.Errorf("%s is not UTF-8 text", f.Name)
	case utf8.RuneCountInString(value) > most:
		return fmt.Errorf("%s is longer than %d characters", f.Name, most)
	case !f.HasLines && strings.Contains(value, "\n"):
		return fmt.Errorf("%s must be one line", f.Name)
	case f.Name == "language" && !slices.Contains([]string{"", "en", "fr"}, value):
		return fmt.Errorf("there are no letters in %q: use en, fr, or nothing for the report's language", value)
	}
	return nil
}
