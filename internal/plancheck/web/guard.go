package web

import (
	"errors"
	"net/http"

	"github.com/tenon/tenon/internal/guard"
)

func guardOf(token string) guard.Guard { return guard.Guard{Program: "plancheck", Token: token} }

// CheckAddress returns an error unless it is safe to listen on addr with token.
func CheckAddress(addr, token string) error { return guardOf(token).CheckAddress(addr) }

// protect puts the guard before the routes, and shows its answers as pages.
func (s *Server) protect(routes http.Handler) http.Handler {
	return s.guard.Protect(guard.Site{
		Serve: s.admit(routes), Public: "/static/", AskForToken: askForToken,
		Refuse: func(w http.ResponseWriter, r *http.Request, err error) {
			showError(w, r, statusError{http.StatusForbidden, err})
		},
	})
}

func askForToken(w http.ResponseWriter, r *http.Request, form guard.Form) {
	if wantsFragment(r) {
		showError(w, r, statusError{http.StatusUnauthorized, errors.New("you are signed out: sign in from another tab to keep what you have typed here")})
	} else if err := render(w, http.StatusUnauthorized, "sign-in", form); err != nil {
		showError(w, r, err)
	}
}
