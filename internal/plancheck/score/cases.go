// Package score measures a model on invented reports with planted defects and traps.
// Their answers are model-labelled.
package score

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

//go:embed cases submissions
var files embed.FS

// A Case is a submission and what a good review finds in it.
type Case struct {
	Name    string        `json:"-"`
	Files   []review.File `json:"-"`
	Codes   []string      `json:"codes"` // published ones, for [AddCodes]; none if it is for the digest
	Answers []Answer      `json:"answers"`
}

// An Answer is one finding of a good review. It is a planted defect unless it complies.
type Answer struct {
	Kind    string         `json:"kind"` // such as "table"; empty in a case for the digest
	Verdict review.Verdict `json:"verdict"`
	Trap    string         `json:"trap"` // what makes it easy to get wrong

	Place         // none for an omission
	Also  []Place `json:"also"` // the other places on which it rests
	Page  int     `json:"page"` // of a drawing, whose Quote is its caption

	Code         string   `json:"code"`
	Section      string   `json:"section"`
	AlsoSections []string `json:"also_sections"` // that are as right; "ad-m:1.33" is in another code

	Figures bool     `json:"figures"` // the verdict rests on them
	Check   []string `json:"check"`   // the value, the relation and the limits, in a case for the digest
}

// A Place is some words of a submission.
type Place struct {
	File  string `json:"file"`
	Quote string `json:"quote"`
}

// The kinds of answer that are graded in a way of their own.
const (
	contradiction = "contradiction"
	omission      = "omission"
	drawing       = "drawing"
)

// Cases returns the built-in cases: the short reports for the digest, and then the
// submissions for published codes.
func Cases() ([]Case, error) {
	reports, _ := fs.Glob(files, "cases/*.md") // the patterns are valid
	folders, _ := fs.Glob(files, "submissions/*")
	var cases []Case
	for _, report := range reports {
		stem := strings.TrimSuffix(report, ".md")
		c, err := readCase(path.Base(stem), stem+".json", []string{report})
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	for _, folder := range folders {
		paths, _ := fs.Glob(files, folder+"/*")
		c, err := readCase(path.Base(folder), folder+"/answers.json", paths)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func readCase(name, answers string, paths []string) (Case, error) {
	c := Case{Name: name}
	for _, file := range paths {
		if file == answers {
			continue
		}
		data, err := files.ReadFile(file)
		if err != nil {
			return Case{}, err
		}
		c.Files = append(c.Files, review.File{Name: path.Base(file), Data: data})
	}
	data, err := files.ReadFile(answers)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		return Case{}, fmt.Errorf("the answers to %s: %w", name, err)
	}
	return c, nil
}
