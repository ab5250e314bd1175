package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func codeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "code", Short: "Add, list, read and search building codes", Args: cobra.NoArgs,
		Example: "  plancheck code add ada 2010-standards.md\n  plancheck code search ada how steep can a ramp be",
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(codeAddCommand(), codeListCommand(), codeShowCommand(), codeSearchCommand(), codeRemoveCommand())
	return cmd
}

// libraryCommand completes a command that gets a value from the library, and
// prints it either as JSON or with show.
func libraryCommand[T any](cmd *cobra.Command, get func(*codes.Library, []string) (T, error), show func(*page, T)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := dataDir(cmd)
		if err != nil {
			return err
		}
		library, err := codes.Open(cmd.Context(), dir)
		if err != nil {
			return err
		}
		value, err := get(library, args)
		if err := errors.Join(err, library.Close()); err != nil {
			return err
		}
		if *asJSON {
			return cli.JSON(cmd.OutOrStdout(), value)
		}
		show(newPage(cmd.OutOrStdout()), value)
		return nil
	}
	return cmd
}

func codeAddCommand() *cobra.Command {
	type added struct {
		codes.Code
		Import   importer.Report `json:"import"`
		Replaced bool            `json:"replaced"`
	}
	cmd := &cobra.Command{
		Use: "add NAME FILE|URL", Short: "Import a code, in place of any with that name", Args: takes(2, 2),
		Long: "Add imports eCFR XML, Markdown or text with numbered sections or French articles, PDF with\n" +
			"numbered paragraphs, or a firm's own rules as CSV or JSON. It imports all or nothing.",
		Example: "  plancheck code add ada 2010-standards.md --edition 2010",
	}
	title := cmd.Flags().String("title", "", "the code's title (default what the file says)")
	edition := cmd.Flags().String("edition", "", "the edition to cite (default what the file says)")
	return libraryCommand(cmd, func(library *codes.Library, args []string) (a added, err error) {
		if err := codes.CheckName(args[0]); err != nil {
			return a, err
		}
		doc, found, err := importer.Load(cmd.Context(), args[1])
		if err != nil {
			return a, err
		}
		doc.Title, doc.Edition = cmp.Or(*title, doc.Title), cmp.Or(*edition, doc.Edition)
		_, err = library.Code(cmd.Context(), args[0])
		a.Import, a.Replaced = found, err == nil
		a.Code, err = library.Add(cmd.Context(), args[0], doc)
		return a, err
	}, func(p *page, a added) {
		verb := "Added"
		if a.Replaced {
			verb = "Replaced"
		}
		p.text(cli.Bold, fmt.Sprintf("%s %s: %s", verb, a.Name, a.Title))
		p.text(plain, "Edition: "+cmp.Or(a.Edition, "not stated; set one with --edition"))
		fmt.Fprintln(p.w, cli.Safe(a.Import.String()))
	})
}

func codeListCommand() *cobra.Command {
	type listed struct {
		Codes []codes.Code `json:"codes"`
	}
	cmd := &cobra.Command{Use: "list", Short: "List the codes in the library", Args: takes(0, 0), Example: "  plancheck code list --json"}
	return libraryCommand(cmd, func(library *codes.Library, _ []string) (l listed, err error) {
		l.Codes, err = library.List(cmd.Context())
		return l, err
	}, func(p *page, l listed) {
		w := tabwriter.NewWriter(p.w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(w, "NAME\tSECTIONS\tEDITION\tTITLE")
		for _, code := range l.Codes {
			fmt.Fprintf(w, "%s\t%d\t%s\t%s\n", code.Name, code.Sections, cli.Line(code.Edition, 30), cli.Line(code.Title, 100))
		}
		w.Flush()
		for _, code := range l.Codes {
			if caution := code.Caution(); caution != "" {
				p.blank()
				p.text(cli.Yellow, caution)
			}
		}
	})
}

// A shortfall is what a code lacks, to go with what was read from it.
type shortfall struct {
	Gaps        []string `json:"gaps,omitempty"`
	ImportAgain bool     `json:"import_again,omitzero"`
	Caution     string   `json:"caution,omitempty"`
}

func shortfallOf(ctx context.Context, library *codes.Library, name string) shortfall {
	code, _ := library.Code(ctx, name) // the lookup or the search reports a failure
	return shortfall{code.Gaps, code.ImportAgain, code.Caution()}
}

func codeShowCommand() *cobra.Command {
	type shown struct {
		codes.Section
		shortfall
	}
	cmd := &cobra.Command{
		Use: "show NAME SECTION", Short: "Print a section", Args: takes(2, math.MaxInt),
		Example: "  plancheck code show digest 404.2.3",
	}
	return libraryCommand(cmd, func(library *codes.Library, args []string) (s shown, err error) {
		s.shortfall = shortfallOf(cmd.Context(), library, args[0])
		s.Section, err = library.Lookup(cmd.Context(), args[0], strings.Join(args[1:], " "))
		if err != nil && s.Caution != "" {
			err = fmt.Errorf("%w\n%s", err, s.Caution)
		}
		return s, err
	}, func(p *page, s shown) {
		p.section(s.Section)
		if s.Caution != "" {
			p.blank()
			p.text(cli.Yellow, s.Caution)
		}
	})
}

func (p *page) section(s codes.Section) {
	p.text(cli.Bold, s.Ref().Cited())
	p.note(review.Citation{Section: s}.Source())
	if pages := s.Pages(); pages != "" {
		p.note("Printed on " + pages + " of the PDF")
	}
	p.text(cli.Yellow, s.Notice)
	for _, parent := range s.Parents {
		p.hang(cli.Dim, "under ", cli.Dim, parent.String()+"\n"+parent.Text)
	}
	p.blank()
	for line := range strings.Lines(s.Text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '|' {
			fmt.Fprintln(p.w, cli.Safe(line)) // a table's row stays whole
		} else {
			p.text(plain, line)
		}
	}
	for _, note := range s.Advisories {
		p.blank()
		p.text(cli.Yellow, strings.TrimSuffix(codes.AdvisoryNotice+": "+note.Title, ": "))
		p.note(note.Text)
	}
}

func codeSearchCommand() *cobra.Command {
	type found struct {
		Hits []codes.Hit `json:"hits"`
		shortfall
	}
	cmd := &cobra.Command{
		Use: "search NAME QUERY", Short: "Find sections by subject, best first", Args: takes(2, math.MaxInt),
		Example: "  plancheck code search digest how steep can a ramp be",
	}
	limit := cmd.Flags().Int("limit", 10, "the most sections to list, up to 100")
	return libraryCommand(cmd, func(library *codes.Library, args []string) (f found, err error) {
		if *limit < 1 || *limit > 100 {
			return f, errors.New("--limit must be from 1 to 100")
		}
		f.shortfall = shortfallOf(cmd.Context(), library, args[0])
		f.Hits, err = library.Search(cmd.Context(), args[:1], strings.Join(args[1:], " "), *limit)
		if errors.Is(err, codes.ErrNoCode) {
			err = fmt.Errorf("%w; the code's name comes before the query", err)
		}
		return f, err
	}, func(p *page, f found) {
		p.text(cli.Yellow, f.Caution)
		if len(f.Hits) == 0 {
			p.text(plain, "No section matches. Try other words.")
			return
		}
		p.text(cli.Yellow, f.Hits[0].Notice)
		for _, hit := range f.Hits {
			p.text(cli.Bold, hit.Ref().Cited())
			p.hang(plain, "    ", cli.Dim, hit.Path)
			p.hang(plain, "    ", plain, cli.Line(hit.Snippet, 300))
		}
	})
}

func codeRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Remove a code; past reviews keep the text that they cite", Args: takes(1, 1),
		Example: "  plancheck code remove ada",
	}
	return libraryCommand(cmd, func(library *codes.Library, args []string) (codes.Code, error) {
		code, err := library.Code(cmd.Context(), args[0])
		if err == nil {
			err = library.Remove(cmd.Context(), args[0])
		}
		return code, err
	}, func(p *page, code codes.Code) { p.text(plain, "Removed "+code.Name+": "+code.Title) })
}
