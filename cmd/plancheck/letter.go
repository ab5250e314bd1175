package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/markup"
	"github.com/tenon/tenon/internal/plancheck/review"
)

type letterFlags struct {
	details             letter.Details
	issue, anyway, list bool
	number              int
	out, markup         string
}

func letterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "letter ID", Short: "Draft or issue a review's letter, and mark up its PDFs", Args: takes(1, 1),
		Long: "Writes a draft of the letter to the applicant or, with --issue, dates it and keeps it as issued.\n" +
			"The details that you give are kept: the office's for every letter, and the rest for the project.",
		Example: "  plancheck letter 1a2b3c4d --office 'Town of Alder' --reviewer 'A. Okafor' -o draft.html\n" +
			"  plancheck letter 1a2b3c4d --addressee 'Juniper Design' --project 'Juniper Flats' --issue -o letter.html\n" +
			"  plancheck letter 1a2b3c4d --number 1 --markup outbox",
	}
	var f letterFlags
	flags := cmd.Flags()
	for _, field := range f.details.Fields() {
		flags.StringVar(field.Value, field.Name, "", fieldUsage(field))
	}
	flags.BoolVar(&f.issue, "issue", false, "date the letter, and keep it as issued")
	flags.BoolVar(&f.anyway, "anyway", false, "issue it even if the review is unfinished or findings are undecided")
	flags.BoolVar(&f.list, "list", false, "list the letters that were issued")
	flags.IntVar(&f.number, "number", 0, "write the issued letter with this `number`, in place of a draft")
	flags.StringVarP(&f.out, "out", "o", "", "the HTML `file` to write (default standard output, unless --markup is given)")
	flags.StringVar(&f.markup, "markup", "", "write each PDF of the report to this `folder`, with the letter's comments on it")
	cmd.MarkFlagsMutuallyExclusive("issue", "number", "list")
	cmd.MarkFlagsMutuallyExclusive("list", "out")
	cmd.MarkFlagsMutuallyExclusive("list", "markup")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withReview(cmd, args[0], func(svc *review.Service, r *review.Review) error {
			return f.run(cmd, letter.NewDesk(svc), r)
		})
	}
	return cmd
}

func fieldUsage(f letter.Field) string {
	usage := "the " + strings.ToLower(f.Label)
	switch {
	case f.Name == "language":
		return "en or fr, for the letter's fixed words (default the report's language)"
	case f.Hint != "":
		return usage + " (" + f.Hint + ")"
	}
	return usage
}

func (f *letterFlags) run(cmd *cobra.Command, desk *letter.Desk, r *review.Review) error {
	changes := map[string]string{}
	for _, field := range f.details.Fields() {
		if cmd.Flags().Changed(field.Name) {
			changes[field.Name] = *field.Value
		}
	}
	isOld := cmd.Flags().Changed("number")
	switch ext := strings.ToLower(filepath.Ext(f.out)); {
	case f.out != "" && f.out != "-" && ext != ".html" && ext != ".htm":
		return errors.New("a letter is HTML, so --out must end in .html: print it from a browser to make a PDF")
	case isOld && len(changes) > 0:
		return errors.New("an issued letter cannot be changed: use --issue in place of --number to issue another")
	case f.anyway && !f.issue:
		return errors.New("--anyway goes with --issue")
	case f.markup != "" && markup.Files(r.Document) == nil:
		return errors.New("the report has no PDF to mark up: leave out --markup")
	}
	if err := desk.Update(cmd.Context(), r, changes); err != nil {
		return err
	}
	if f.list {
		return listLetters(cmd, desk, r)
	}
	l, err := f.letter(cmd, desk, r, isOld)
	if err != nil {
		return err
	}
	if err = f.write(cmd, r, l); err != nil && f.issue {
		return fmt.Errorf("%w\nThe letter is issued all the same: use --number %d in place of --issue to write it", err, l.Number)
	}
	return err
}

func (f *letterFlags) letter(cmd *cobra.Command, desk *letter.Desk, r *review.Review, isOld bool) (*letter.Letter, error) {
	switch {
	case isOld:
		return desk.Letter(r.ID, f.number)
	case !f.issue:
		return desk.Draft(r)
	}
	l, err := desk.Issue(cmd.Context(), r, letter.Order{Confirmed: f.anyway})
	if errors.Is(err, letter.ErrUnconfirmed) {
		return nil, fmt.Errorf("%w\nTo issue it as it stands, add --anyway", err)
	} else if err != nil {
		return nil, err
	}
	cmd.PrintErrf("Issued letter %d of round %d. %s\n", l.Number, l.Round, l.Outcome)
	return l, nil
}

func (f *letterFlags) write(cmd *cobra.Command, r *review.Review, l *letter.Letter) (err error) {
	log := newPage(cmd.ErrOrStderr())
	switch {
	case f.out == "-", f.out == "" && f.markup == "":
		_, err = io.WriteString(cmd.OutOrStdout(), l.HTML)
	case f.out != "":
		err = saveFile(log, f.out, []byte(l.HTML))
	}
	if err != nil || f.markup == "" {
		return err
	}
	if err := os.MkdirAll(f.markup, 0o777); err != nil {
		return err
	}
	var failed error // one PDF that is locked need not hold back the others
	for _, file := range markup.Files(r.Document) {
		data, err := file.Marked(cmd.Context(), l)
		if err == nil {
			err = saveFile(log, filepath.Join(f.markup, file.FileName(l)), data)
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

func listLetters(cmd *cobra.Command, desk *letter.Desk, r *review.Review) error {
	letters, damaged := desk.Issued(r.ID)
	if len(letters) == 0 && damaged == nil {
		cmd.PrintErrln("No letter has been issued.")
		return nil
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "NUMBER\tISSUED\tBY\tOUTCOME")
	for _, l := range letters {
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", l.Number, l.Issued.Local().Format("2006-01-02 15:04"), cli.Line(l.By, 40), cli.Line(l.Outcome, 200))
	}
	return errors.Join(damaged, w.Flush())
}
