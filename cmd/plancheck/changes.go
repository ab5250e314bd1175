package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

func changesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "changes ID", Short: "Print what a resubmission changed since the round before", Args: takes(1, 1),
		Long:    "Changes prints each passage that was edited, added or removed. Text that only moved is not a change.\nIn an edited passage, [-these words-] went and {+these+} came.",
		Example: "  plancheck changes 1a2b3c4d",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withReview(cmd, args[0], func(_ *review.Service, r *review.Review) error {
			switch {
			case r.Round == 1:
				return fmt.Errorf("review %s is the first round of its project, so it has no changes", r.ID)
			case *asJSON:
				return cli.JSON(cmd.OutOrStdout(), map[string]any{"changes": r.Differences()})
			}
			newPage(cmd.OutOrStdout()).changes(r)
			return nil
		})
	}
	return cmd
}

func (p *page) changes(r *review.Review) {
	p.heading(fmt.Sprintf("Changes from round %d to round %d: %s", r.Round-1, r.Round, r.Report))
	for _, d := range r.Differences() {
		var removed, added []revision.Span
		if d.Kind == review.PassageEdited {
			removed, added = revision.Words(d.Was, d.Now)
		}
		p.text(cli.Bold, strings.ToUpper(string(d.Kind))+"  "+d.Heading)
		if d.WasPassages != nil {
			p.field("was", bracket(d.Was, removed, "[-", "-]")+" ("+d.WasPlace+")")
		}
		if d.Passages != nil {
			p.field("now", bracket(d.Now, added, "{+", "+}")+" ("+d.Place+")")
		}
		if d.Kind == review.PassageEdited && removed == nil && added == nil {
			p.field("note", review.SameWordsNotice)
		}
		p.field("findings", numbers(d.Findings))
		p.blank()
	}
	p.text(plain, r.ChangeSummary())
}

// bracket puts marks around some ranges of a text.
func bracket(text string, spans []revision.Span, before, after string) string {
	for _, s := range slices.Backward(spans) {
		text = text[:s.Start] + before + text[s.Start:s.End] + after + text[s.End:]
	}
	return text
}
