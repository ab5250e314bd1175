package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
)

const projectsPerPage = 25

// The statuses of reviews that cannot be read.
const (
	damaged    review.Status = "damaged"
	unreadable review.Status = "unreadable" // as one from a later release is
)

// A listedProject is one line of the list: a project's newest round, or a review that cannot be read.
type listedProject struct {
	review.Summary
	Earlier []review.Summary // its other reviews, latest first
	Err     error

	Name, Permit string // as its letter gives them
}

// name takes the project's name and permit number from the latest of its reviews that has either.
func (p *listedProject) name(desk *letter.Desk) {
	for _, sum := range append([]review.Summary{p.Summary}, p.Earlier...) {
		if p.Name, p.Permit = desk.Names(sum.ID); p.Name+p.Permit != "" {
			return
		}
	}
}

// Title returns the first line of the project's name, which may go on to its site.
func (p listedProject) Title() string {
	title, _, _ := strings.Cut(p.Name, "\n")
	return title
}

func (p listedProject) CanDelete() bool { return p.Status != review.Running && p.Status != unreadable }

// matches reports whether each word is in the status, name or permit number, or in the ID, files or codes of some round.
func (p listedProject) matches(words []string) bool {
	fields := []string{string(p.Status), p.Name, p.Permit}
	if p.Status == review.Pending {
		fields[0] = "interrupted" // as the page calls it
	}
	for _, sum := range append([]review.Summary{p.Summary}, p.Earlier...) {
		fields = slices.Concat(fields, []string{sum.ID, sum.Report}, sum.Files, names(sum.Codes))
	}
	text := strings.ToLower(strings.Join(fields, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// A projectList is one page of the projects that match a query.
type projectList struct {
	Projects    []listedProject
	Query       string
	Page, Pages int
	Total       int
	ListError   error

	lastCodes []string // of the newest review that is not a sample
}

func (s *Server) listProjects(r *http.Request) projectList {
	query := r.URL.Query()
	l := projectList{Query: strings.TrimSpace(query.Get("q"))}
	reviews, failed := s.svc.List()
	for i, sum := range reviews {
		if s.progress(sum.ID).Stamp != "" {
			reviews[i].Status = review.Running
		}
		if l.lastCodes == nil && !sum.Scripted {
			l.lastCodes = names(sum.Codes)
		}
	}
	var all []listedProject
	if failed != nil {
		all, l.ListError = s.listUnreadable(reviews)
	}
	all = append(all, byProject(reviews)...)
	if words := strings.Fields(strings.ToLower(l.Query)); len(words) > 0 {
		all = where(all, func(p listedProject) bool {
			p.name(s.desk())
			return p.matches(words)
		})
	}
	page, _ := strconv.Atoi(query.Get("page")) // anything else is the first page
	l.Total, l.Pages = len(all), (len(all)+projectsPerPage-1)/projectsPerPage
	l.Page = max(1, min(page, l.Pages))
	l.Projects = all[(l.Page-1)*projectsPerPage : min(l.Page*projectsPerPage, len(all))]
	for i := range l.Projects {
		l.Projects[i].name(s.desk())
	}
	return l
}

func (s *Server) listUnreadable(listed []review.Summary) ([]listedProject, error) {
	found, err := s.svc.Unreadable(listed)
	var list []listedProject
	for _, u := range found {
		p := listedProject{Summary: review.Summary{ID: u.ID, Report: u.Report, Status: unreadable}, Err: u.Err}
		if u.Damaged {
			p.Status = damaged
		}
		list = append(list, p)
	}
	return list, err
}

// byProject groups reviews that are newest first, and keeps that order.
func byProject(reviews []review.Summary) []listedProject {
	var order []string
	rounds := map[string][]review.Summary{}
	for _, sum := range reviews {
		if rounds[sum.Project] == nil {
			order = append(order, sum.Project)
		}
		rounds[sum.Project] = append(rounds[sum.Project], sum)
	}
	list := make([]listedProject, len(order))
	for i, id := range order {
		slices.SortStableFunc(rounds[id], func(a, b review.Summary) int { return cmp.Compare(b.Round, a.Round) })
		list[i] = listedProject{Summary: rounds[id][0], Earlier: rounds[id][1:]}
	}
	return list
}

// Link returns the path of a page of the list, or "" if there is no such page.
func (l projectList) Link(page int) string {
	if page < 1 || page > max(l.Pages, 1) {
		return ""
	}
	query := url.Values{}
	if l.Query != "" {
		query.Set("q", l.Query)
	}
	if page > 1 {
		query.Set("page", strconv.Itoa(page))
	}
	return strings.TrimSuffix("/?"+query.Encode(), "?")
}

func (l projectList) Newer() string { return l.Link(l.Page - 1) }
func (l projectList) Older() string { return l.Link(l.Page + 1) }
