package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

type reviewer struct {
	*modelFlags
	codes     []string
	facts     []review.Fact
	resubmits string // the ID of a review of the project
	responses string
	fresh     bool
	asJSON    bool
	quiet     bool
	exportDir string
}

func reviewCommand() *cobra.Command {
	var r reviewer
	var facts []string
	var together bool
	cmd := &cobra.Command{
		Use:   "review REPORT|FOLDER...",
		Short: "Check reports (PDF, DOCX, Markdown or text) against codes",
		Long: `Review shows each of the model's calls on standard error, then prints the findings.
Run it again to carry on a review that was interrupted: no recorded reply is paid for twice.

Each file is a review of its own, unless --together makes one submission of them all.

With --resubmits, the files are one submission: the next round of a project. Each open comment
is followed up, and what changed is checked. The codes, facts, model and limits are those of
the last round, unless a flag gives others.

Exit status: 0 every finding complies, 1 something does not comply,
2 the review failed, is incomplete or lost a finding,
3 information is missing, the model could not check something or a round may have lost a comment,
130 interrupted.`,
		Example: "  plancheck review calcs.pdf --code ada --max-cost 2 --export letters\n" +
			"  plancheck review --together submission/ --fact use=office --fact work=alteration\n" +
			"  plancheck review calcs-rev1.pdf --resubmits 1a2b3c4d --responses responses.docx",
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.checkLive(cmd.Context()); err != nil {
				return err
			}
			var err error
			if r.facts, err = parseFacts(facts); err != nil {
				return err
			}
			if err := r.checkRound(); err != nil {
				return err
			}
			together = together || r.resubmits != ""
			subs, err := findSubmissions(newPage(cmd.ErrOrStderr()), args, together)
			if err != nil {
				return err
			}
			many := !together && (len(args) > 1 || subs[0].path != args[0])
			return withService(cmd, func(svc *review.Service) error { return r.all(cmd, svc, subs, many) })
		},
	}
	r.modelFlags = addModelFlags(cmd)
	cmd.Flags().StringSliceVar(&r.codes, "code", nil, "the `name` of a code to check against; repeat it for several (default the built-in digest)")
	cmd.Flags().BoolVar(&together, "together", false, "review all the files and folders as one submission")
	cmd.Flags().StringArrayVar(&facts, "fact", nil, "a fact about the project, as `name=value`, that holds whatever the report says; repeat it for several")
	cmd.Flags().StringVar(&r.resubmits, "resubmits", "", "review the files as the next round of the project that has the review with this `id`")
	cmd.Flags().StringVar(&r.responses, "responses", "", "with --resubmits, the `file` of the applicant's responses to the comments")
	cmd.Flags().BoolVar(&r.fresh, "fresh", false, "start again, even if this report has been reviewed")
	cmd.Flags().BoolVar(&r.asJSON, "json", false, "print the reviews as JSON")
	cmd.Flags().BoolVarP(&r.quiet, "quiet", "q", false, "do not show the model's calls")
	cmd.Flags().StringVar(&r.exportDir, "export", "", "also write a comment letter, CSV and JSON to this `folder`")
	return cmd
}

// An outcome is what became of one report. It has a review, an error or both.
type outcome struct {
	*review.Review
	Path  string `json:"path"`
	Error string `json:"error,omitzero"`
}

func (r *reviewer) all(cmd *cobra.Command, svc *review.Service, subs []submission, many bool) error {
	ctx, out, log := cmd.Context(), newPage(cmd.OutOrStdout()), newPage(cmd.ErrOrStderr())
	// Find what would spoil every review before paying for one.
	for _, name := range r.codes {
		if _, err := svc.Library().Code(ctx, name); err != nil {
			return err
		}
	}
	if r.exportDir != "" {
		if err := os.MkdirAll(r.exportDir, 0o777); err != nil {
			return fmt.Errorf("--export: %w", err)
		}
	}

	calls := log
	if r.quiet {
		calls = newPage(io.Discard)
	}
	carryOn := "run the same command to carry on"
	if r.fresh {
		carryOn += ", without --fresh"
	}
	var outcomes []outcome
	for _, sub := range subs {
		o, err := outcome{Path: sub.path}, ctx.Err()
		if err == nil {
			o.Review, err = r.one(ctx, svc, calls, sub)
		}
		if o.Review != nil && (err == nil || o.Usage.Turns > 0) { // or there is only the error to show
			if !r.asJSON {
				out.review(o.Review)
			}
			err = errors.Join(err, exportAll(log, svc, r.exportDir, o.Review))
		}
		if errors.Is(err, context.Canceled) {
			o.Error = "interrupted: " + carryOn
		} else if err != nil {
			o.Error = strings.TrimPrefix(err.Error(), "tenon: ")
		}
		if err != nil {
			fmt.Fprintf(log.w, "plancheck: %s\n", cli.Safe(o.Error))
		} else if o.Status != review.Complete {
			log.note("The review is incomplete: " + carryOn + ".")
		}
		if o.Review != nil {
			o.Document = nil // a folder of long reports need not stay in memory
		}
		outcomes = append(outcomes, o)
	}

	var err error
	switch {
	case r.asJSON:
		err = cli.JSON(out.w, map[string]any{"reviews": outcomes})
	case many:
		out.outcomes(outcomes)
	}
	switch status := exitStatus(outcomes); {
	case err != nil || status == 0:
		return err
	case ctx.Err() != nil:
		return &cli.Exit{Status: exitInterrupted}
	default:
		return &cli.Exit{Status: status}
	}
}

func (r *reviewer) one(ctx context.Context, svc *review.Service, log *page, sub submission) (*review.Review, error) {
	req, err := r.requestFor(svc, sub)
	if err != nil {
		return nil, err
	}
	req.Reuse = !r.fresh
	return runReview(ctx, svc, log, req, r.options())
}

func (r *reviewer) requestFor(svc *review.Service, sub submission) (req review.Request, err error) {
	if r.resubmits != "" {
		return r.nextRound(svc, sub)
	}
	req = r.request(sub.name, nil, r.codes)
	req.Facts = r.facts
	req.Files, err = sub.read()
	return req, err
}

// parseFacts reads the values of --fact.
func parseFacts(args []string) ([]review.Fact, error) {
	var facts []review.Fact
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" {
			return nil, fmt.Errorf("--fact %.60q needs a name and a value, as in --fact use=office", arg)
		}
		if slices.ContainsFunc(facts, func(f review.Fact) bool { return strings.EqualFold(f.Name, name) }) {
			return nil, fmt.Errorf("--fact %.60q is given twice", name)
		}
		facts = append(facts, review.Fact{Name: name, Value: value})
	}
	return facts, nil
}

// runReview shows a review as it runs. With an error, it still returns what was found.
func runReview(ctx context.Context, svc *review.Service, log *page, req review.Request, opts review.RunOptions) (*review.Review, error) {
	sum, err := svc.Create(ctx, req)
	if err != nil {
		return nil, err
	}
	log.opening(sum)
	opts.OnEvent = log.event
	err = svc.Run(ctx, sum.ID, opts)
	rev, loadErr := svc.Load(context.WithoutCancel(ctx), sum.ID)
	return rev, errors.Join(err, loadErr)
}

// exitStatus returns the gravest status. A review that found nothing checked
// nothing, which must not pass for compliance; nor must one that lost a finding.
func exitStatus(outcomes []outcome) int {
	some := func(f func(outcome) bool) bool { return slices.ContainsFunc(outcomes, f) }
	switch {
	case some(func(o outcome) bool { return o.Error != "" || o.Status != review.Complete || len(o.Findings) == 0 }),
		some(func(o outcome) bool { return o.Uncorrected > 0 && o.Counts.DoesNotComply == 0 }):
		return exitFailed
	case some(func(o outcome) bool { return o.Counts.DoesNotComply > 0 }):
		return exitDoesNotComply
	case some(func(o outcome) bool { return o.Counts.InformationMissing > 0 || couldNotCheck(o.Review) > 0 }),
		some(func(o outcome) bool { return len(o.Unseen(o.LooseEnds)) > 0 }):
		return exitInformationMissing
	}
	return 0
}
