package web

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A run is a review that this server is running.
type run struct {
	progress progress // whose stamp lets a page that is up to date cost nothing
	done     chan struct{}
}

// start runs a review in the background, unless it is running already.
func (s *Server) start(sum review.Summary) error {
	opts := s.cfg.Run
	opts.Unattended = sum.Status == review.Pending // only a review that was stopped can have its limit raised
	return s.startWith(sum, opts)
}

func (s *Server) startWith(sum review.Summary, opts review.RunOptions) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.runs[sum.ID] != nil || sum.Status == review.Running || sum.Status == review.Complete:
		return nil
	case s.ctx.Err() != nil:
		return statusError{http.StatusServiceUnavailable, errors.New("the server is stopping")}
	case sum.Scripted:
		if s.script == nil {
			s.script = demo.Start(s.cfg.Pace)
		}
		opts = review.RunOptions{Client: s.script.Client}
	case s.cfg.NoModel != nil:
		return statusError{http.StatusServiceUnavailable, s.cfg.NoModel}
	}

	r := &run{progress: progress{Stamp: rand.Text()}, done: make(chan struct{})}
	opts.OnEvent = func(e review.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.progress = r.progress.after(e)
	}
	s.runs[sum.ID] = r
	delete(s.ended, sum.ID)
	s.wg.Go(func() {
		defer close(r.done)
		err := s.svc.Run(s.ctx, sum.ID, opts)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.runs, sum.ID)
		ended := progress{Retries: r.progress.Retries}
		if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, review.ErrRunning) {
			ended.Failure = err
			s.cfg.Log.Printf("The review of %s stopped: %s", cli.Safe(sum.Report), cli.Safe(err.Error()))
		}
		s.ended[sum.ID] = ended
	})
	return nil
}

func (s *Server) resumeAll() {
	list, _ := s.svc.List() // the first page shows the error
	for _, sum := range list {
		if sum.Status != review.Pending {
			continue
		}
		if err := s.start(sum); err != nil {
			s.cfg.Log.Printf("Cannot resume the review of %s: %v", cli.Safe(sum.Report), err)
		} else {
			s.cfg.Log.Printf("Resuming the review of %s", cli.Safe(sum.Report))
		}
	}
}

func (s *Server) progress(id string) progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.runs[id]; r != nil {
		return r.progress
	}
	return s.ended[id]
}

func (s *Server) cancel(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	s.mu.Lock()
	running := s.runs[id]
	s.mu.Unlock()
	for running != nil {
		s.svc.Cancel(id) // repeated, since a run that is only starting does not hear it
		select {
		case <-running.done:
			running = nil
		case <-r.Context().Done():
			return r.Context().Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return s.changed(w, r, 0)
}

func (s *Server) resume(w http.ResponseWriter, r *http.Request) error {
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	opts, err := s.resumeOptions(rev, r.PostFormValue("max_cost"))
	if err != nil {
		return err
	}
	if err := s.startWith(rev.Summary, opts); err != nil {
		return err
	}
	return s.changed(w, r, 0)
}
