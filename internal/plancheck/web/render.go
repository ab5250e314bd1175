package web

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

var (
	//go:embed static
	static embed.FS
	//go:embed templates
	templateFiles embed.FS
)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"capital":        capital,
	"cost":           cost,
	"dollars":        dollars,
	"section":        newSection,
	"printed":        printedOf,
	"percent":        func(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) },
	"taskName":       taskName,
	"usage":          cli.Usage,
	"disclaimer":     func() string { return review.Disclaimer },
	"advisoryNotice": func() string { return codes.AdvisoryNotice },
	"verdicts": func() []review.Verdict {
		return []review.Verdict{review.DoesNotComply, review.InformationMissing, review.Complies}
	},
}).ParseFS(templateFiles, "templates/*.html"))

func capital(v any) string {
	s := fmt.Sprint(v)
	first, size := utf8.DecodeRuneInString(s)
	word, _, _ := strings.Cut(s, ":")
	if size == 0 || !strings.Contains(word, " ") && report.HasKnownExtension(word) { // a file keeps its name
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

func cost(sum review.Summary) string {
	switch u := sum.Usage; {
	case sum.Scripted:
		return "$0.00"
	case u.Unpriced:
		return fmt.Sprintf("%d tokens, price unknown", u.Tokens())
	case u.Dollars > 0 && u.Dollars < 0.1:
		return fmt.Sprintf("$%.3f", u.Dollars)
	default:
		return fmt.Sprintf("$%.2f", u.Dollars)
	}
}

func render(w http.ResponseWriter, status int, name string, data any) error {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		return err
	}
	page, err := withVisitor(w, b.String())
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// A character that reorders text could make a figure read backwards.
	_, _ = io.WriteString(w, cli.Safe(page)) // it fails only if the visitor has left
	return nil
}

func redirect(w http.ResponseWriter, r *http.Request, path string) error {
	http.Redirect(w, r, path, http.StatusSeeOther)
	return nil
}

// leadTo answers a form that office.js may have sent, and that has made something at path.
func leadTo(w http.ResponseWriter, r *http.Request, path string) error {
	if !wantsFragment(r) {
		return redirect(w, r, path)
	}
	w.Header().Set("Location", path)
	w.WriteHeader(http.StatusCreated) // a redirect would have the page fetched twice
	return nil
}

func sendImage(w http.ResponseWriter, image pdf.Image) error {
	w.Header().Set("Content-Type", image.MediaType)
	w.Header().Set("Cache-Control", "private, max-age=86400")
	_, _ = w.Write(image.Data) // it fails only if the visitor has left
	return nil
}

// wantsFragment reports whether the script is asking, for elements and not a page.
func wantsFragment(r *http.Request) bool { return r.Header.Get("Plancheck-Fragment") != "" }

// A handler shows its error to the visitor.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		showError(w, r, err)
	}
}

func showError(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	if wantsFragment(r) || render(w, status, "error", struct{ Title, Text string }{http.StatusText(status), err.Error()}) != nil {
		http.Error(w, capital(err), status)
	}
}

type statusError struct {
	status int
	error
}

func statusOf(err error) int {
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status
	}
	switch {
	case errors.Is(err, review.ErrNotFound), errors.Is(err, codes.ErrNoCode), errors.Is(err, codes.ErrNoPage):
		return http.StatusNotFound
	case errors.Is(err, review.ErrDecision):
		return http.StatusUnprocessableEntity
	case errors.Is(err, review.ErrRunning), errors.Is(err, review.ErrStale):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

func notFound(http.ResponseWriter, *http.Request) error {
	return statusError{http.StatusNotFound, errors.New("there is nothing at this address")}
}
