package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/plancheck/review"
)

var decisionWords = []string{"accept", "dismiss", "resolved", "still-open", "wrongly-fixed", "undo"}

type decideFlags struct{ by, note, explanation, action string }

func decideCommand() *cobra.Command {
	var flags decideFlags
	cmd := &cobra.Command{
		Use: "decide ID NUMBER DECISION", Short: "Accept or dismiss a finding, or say what became of an earlier comment", Args: takes(3, 3),
		Long: `Decide records the reviewer's word on a finding, and prints the finding as it then stands.

  accept, dismiss                       for any finding
  resolved, still-open, wrongly-fixed   for a comment from an earlier round
  undo                                  takes back an acceptance or a dismissal, or else an edit`,
		Example: "  plancheck decide 1a2b3c4d 4 dismiss --note 'Covered by the variance.'\n" +
			"  plancheck decide 1a2b3c4d 2 still-open --action 'Show the new header on sheet S-2.'",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withService(cmd, func(svc *review.Service) error { return flags.decide(cmd, svc, args[0], args[1], args[2]) })
		},
	}
	cmd.Flags().StringVar(&flags.by, "by", "", "the reviewer's `name` (default your name on this machine)")
	cmd.Flags().StringVar(&flags.note, "note", "", "some `text` to keep with the decision")
	cmd.Flags().StringVar(&flags.explanation, "explanation", "", "the `text` that replaces the finding's explanation")
	cmd.Flags().StringVar(&flags.action, "action", "", "the `text` that replaces what the applicant is asked to do")
	return cmd
}

func (flags decideFlags) decide(cmd *cobra.Command, svc *review.Service, id, number, word string) error {
	r, err := svc.Load(cmd.Context(), id)
	if err != nil {
		return hintList(err)
	}
	f, err := findingOf(r, number)
	if err != nil {
		return err
	}
	d, err := decisionFor(r, f, word)
	if err != nil {
		return err
	}
	if d, err = flags.complete(d, f, word); err != nil {
		return err
	}
	if err := svc.Decide(cmd.Context(), id, f.Number, d); err != nil {
		return err
	}
	if r, err = svc.Load(cmd.Context(), id); err != nil {
		return err
	}
	if f, err = findingOf(r, number); err != nil {
		return err
	}
	out := newPage(cmd.OutOrStdout())
	out.finding(f)
	out.blank()
	out.text(plain, fmt.Sprintf("Round %d: %s.", r.Round, r.Standing()))
	return nil
}

func findingOf(r *review.Review, number string) (review.Finding, error) {
	i := slices.IndexFunc(r.Findings, func(f review.Finding) bool { return strconv.Itoa(f.Number) == number })
	if i < 0 {
		return review.Finding{}, fmt.Errorf("there is no finding %.20q; plancheck show %s gives the numbers", number, r.ID)
	}
	return r.Findings[i], nil
}

// decisionFor returns the decision that a word stands for. It keeps any edit of the finding.
func decisionFor(r *review.Review, f review.Finding, word string) (review.Decision, error) {
	d := f.Decision
	switch {
	case !slices.Contains(decisionWords, word):
		return d, fmt.Errorf("there is no decision %.40q; choose from %s", word, strings.Join(decisionWords, ", "))
	case word == "accept":
		d.State = review.Accepted
	case word == "dismiss":
		d.State = review.Dismissed
	case word == "undo":
		d = f.Undone()
	default:
		return r.Overrule(f, review.Outcome(strings.ReplaceAll(word, "-", "_")))
	}
	return d, nil
}

// complete adds what the flags say to a decision on a finding.
func (flags decideFlags) complete(d review.Decision, f review.Finding, word string) (review.Decision, error) {
	if word == "undo" && flags.note+flags.explanation+flags.action != "" {
		return d, errors.New("undo takes no --note, --explanation or --action")
	}
	d.By, d.Note, d.Revision = cmp.Or(flags.by, userName()), cmp.Or(flags.note, d.Note), f.Revision()
	if flags.explanation+flags.action == "" {
		return d, nil
	}
	edit := *cmp.Or(d.Edit, new(f.Unedited().Assessment))
	if edit.Verdict == review.Complies && flags.action != "" {
		return d, errors.New("a finding that complies asks for nothing: leave out --action")
	}
	edit.Explanation, edit.Action = cmp.Or(flags.explanation, edit.Explanation), cmp.Or(flags.action, edit.Action)
	d.Edit = &edit
	return d, nil
}

func userName() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	return cmp.Or(u.Name, u.Username)
}
