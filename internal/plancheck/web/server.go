// Package web is plancheck's page: a report beside its findings, rendered on the
// server from a [review.Service].
//
//	server := web.New(svc, web.Config{})
//	defer server.Close()
//	err := server.Serve(ctx, listener)
//
// Links and forms do the work. Scripts keep a review and the list up to date, by
// asking for the elements that changed and putting each in place of its namesake.
package web

import (
	"cmp"
	"context"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/guard"
	"github.com/tenon/tenon/internal/plancheck/agents"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A Config says how reviews are run and who may see them. Every field can be zero.
type Config struct {
	Model      string // for new reviews, as in [review.Request]
	PartBytes  int
	WholeBytes int
	Passes     []review.Pass
	Run        review.RunOptions // without OnEvent

	// NoModel says why no model can be reached. If it is set, only the sample
	// report can be reviewed.
	NoModel error

	// Token is asked of every visitor. Without one, only this machine is served.
	Token string

	Pace time.Duration // of the sample's scripted model, for each block of a reply
	Log  *log.Logger   // for resumed and failed runs; the default is the standard logger
}

// A Server is the page's handler, and runs the reviews that are started from it.
type Server struct {
	svc     *review.Service
	cfg     Config
	guard   guard.Guard
	handler http.Handler

	ctx  context.Context // of the runs, which outlive the requests that start them
	stop context.CancelFunc
	wg   sync.WaitGroup

	importing sync.Mutex // a code takes much memory, so one is read at a time

	mu     sync.Mutex
	runs   map[string]*run
	ended  map[string]progress // what is left of each review's last run
	script *agents.Script      // started when it is first needed
}

// New returns a Server, and resumes the reviews that were interrupted.
func New(svc *review.Service, cfg Config) *Server {
	cfg.Log = cmp.Or(cfg.Log, log.Default())
	s := &Server{svc: svc, cfg: cfg, guard: guardOf(cfg.Token), runs: map[string]*run{}, ended: map[string]progress{}}
	s.ctx, s.stop = context.WithCancel(context.Background())

	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(static))
	for pattern, h := range map[string]handler{
		"GET /":                                notFound,
		"GET /{$}":                             s.home,
		"GET /codes":                           s.search,
		"GET /codes/add":                       s.codeForm,
		"POST /codes":                          s.addCode,
		"POST /reviewer":                       s.rename,
		"GET /codes/{file}/pages/{page}":       s.codePage,
		"GET /codes/{file}/pages/{page}/image": s.codeImage,
		"GET /reviews/{id}/figures/{passage}":  s.figureImage,
		"POST /reviews":                        s.upload,
		"POST /sample":                         s.sample,
		"GET /reviews/{id}":                    s.review,
		"GET /reviews/{id}/changes":            s.changes,
		"GET /reviews/{id}/pages/{page}":       s.pageImage,
		"GET /reviews/{id}/export/{format}":    s.export,
		"POST /reviews/{id}/findings/{number}": s.decide,
		"POST /reviews/{id}/comments":          s.comment,
		"POST /reviews/{id}/seen":              s.see,
		"GET /standards":                       s.standards,
		"POST /standards":                      s.addStandard,
		"POST /standards/delete":               s.removeStandard,
		"POST /reviews/{id}/facts":             s.correct,
		"POST /reviews/{id}/cancel":            s.cancel,
		"POST /reviews/{id}/resume":            s.resume,
		"POST /reviews/{id}/delete":            s.delete,
	} {
		mux.Handle(pattern, h)
	}
	s.handleLetters(mux)
	s.handleRounds(mux)
	s.handler = s.protect(mux)
	s.resumeAll()
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Serve serves l until ctx ends, which is not an error.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	return guard.Serve(ctx, l, s, s.cfg.Log)
}

// Close interrupts the running reviews and waits for them. The next Server on the
// same folder resumes them.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	script := s.script
	s.script = nil
	s.mu.Unlock()
	s.wg.Wait()
	if script != nil {
		script.Close()
	}
}
