package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

type reviewer struct {
	*modelFlags
	codes     []string
	fresh     bool
	asJSON    bool
	quiet     bool
	exportDir string
}

func reviewCommand() *cobra.Command {
	var r reviewer
	cmd := &cobra.Command{
		Use:   "review REPORT|FOLDER...",
		Short: "Check reports (PDF, DOCX, Markdown or text) against codes",
		Long: `Review shows each of the model's calls on standard error, then prints the findings.
Run it again to carry on a review that was interrupted: no recorded reply is paid for twice.

Exit status: 0 every finding complies, 1 something does not comply,
2 the review failed, is incomplete or lost a finding, 3 information is missing, 130 interrupted.`,
		Example: "  plancheck review calcs.pdf --code ada --max-cost 2 --export letters",
		Args:    takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.checkLive(); err != nil {
				return err
			}
			paths, many, err := reportPaths(newPage(cmd.ErrOrStderr()), args)
			if err != nil {
				return err
			}
			return withService(cmd, func(svc *review.Service) error { return r.all(cmd, svc, paths, many) })
		},
	}
	r.modelFlags = addModelFlags(cmd)
	cmd.Flags().StringSliceVar(&r.codes, "code", nil, "the `name` of a code to check against; repeat it for several (default the built-in digest)")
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

func (r *reviewer) all(cmd *cobra.Command, svc *review.Service, paths []string, many bool) error {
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

	progress := log
	if r.quiet {
		progress = newPage(io.Discard)
	}
	carryOn := "run the same command to carry on"
	if r.fresh {
		carryOn += ", without --fresh"
	}
	var outcomes []outcome
	for _, path := range paths {
		o, err := outcome{Path: path}, ctx.Err()
		if err == nil {
			o.Review, err = r.one(ctx, svc, progress, path)
		}
		if o.Review != nil && (err == nil || o.Usage.Turns > 0) { // or there is only the error to show
			if !r.asJSON {
				out.review(o.Review)
			}
			err = errors.Join(err, exportAll(log, r.exportDir, o.Review))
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

func (r *reviewer) one(ctx context.Context, svc *review.Service, log *page, path string) (*review.Review, error) {
	data, err := readReport(path)
	if err != nil {
		return nil, err
	}
	req := r.request(filepath.Base(path), data, r.codes)
	req.Reuse = !r.fresh
	return runReview(ctx, svc, log, req, r.options())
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

func readReport(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, report.MaxBytes+1)) // enough for the reader to refuse it
}

// reportPaths replaces each folder with the reports in it and below it, and says what it passes over.
func reportPaths(log *page, args []string) (paths []string, many bool, err error) {
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil {
			return nil, false, fmt.Errorf("cannot read %s: %w", arg, errors.Unwrap(err))
		} else if !info.IsDir() {
			paths = append(paths, arg)
			continue
		}
		many = true
		before := len(paths)
		err := fs.WalkDir(os.DirFS(arg), ".", func(name string, entry fs.DirEntry, err error) error {
			switch path := filepath.Join(arg, name); {
			case err != nil || name == ".":
				return err
			case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$"): // hidden, or Word's lock
				if entry.IsDir() {
					return fs.SkipDir
				}
			case entry.IsDir():
			case report.HasKnownExtension(name):
				paths = append(paths, path)
			default:
				log.note("Skipping " + path + ": it is not PDF, DOCX, Markdown or text.")
			}
			return nil
		})
		if err != nil {
			return nil, false, fmt.Errorf("cannot read %s: %w", arg, err)
		}
		if len(paths) == before {
			return nil, false, fmt.Errorf("%s holds no PDF, DOCX, Markdown or text file", arg)
		}
	}
	return paths, many || len(args) > 1, nil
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
	case some(func(o outcome) bool { return o.Counts.InformationMissing > 0 }):
		return exitInformationMissing
	}
	return 0
}
