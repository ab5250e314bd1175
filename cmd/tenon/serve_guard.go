package main

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/tenon/tenon/internal/guard"
)

// protect puts the guard before the chat's handler.
func protect(g guard.Guard, handler http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", handler)
	if g.Token != "" {
		routes.HandleFunc("GET /sign-out", func(w http.ResponseWriter, r *http.Request) { showForm(w, http.StatusOK, "sign-out", g.Name(r)) })
	}
	return g.Protect(guard.Site{
		Serve: routes, Public: "/page/", AskForToken: askForToken,
		Refuse: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusForbidden)
		},
	})
}

// askForToken gives a person the form, and a program a sentence.
func askForToken(w http.ResponseWriter, r *http.Request, form guard.Form) {
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "Sign in first, or send the server's TENON_TOKEN as a bearer token.", http.StatusUnauthorized)
		return
	}
	showForm(w, http.StatusUnauthorized, "sign-in", form)
}

func showForm(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = forms.ExecuteTemplate(w, name, data) // it fails only if the visitor has left
}

// forms have the style of the chat's own page.
var forms = template.Must(template.New("").Parse(`
{{define "head"}}<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.}}</title>
<link rel="icon" href="/page/icon.svg">
<link rel="stylesheet" href="/page/base.css">
{{end}}

{{define "sign-in"}}{{template "head" "Sign in"}}
<form class="card alone" method="post" action="/sign-in">
  <h1>Sign in</h1>
  {{if .Refused}}<p class="problem" role="alert">That is not this server's token.</p>{{end}}
  <input type="hidden" name="next" value="{{.Next}}">
  <label>Your name, to go with your chats and decisions <input name="name" value="{{.Name}}" maxlength="80" autocomplete="name" {{if not .Name}}autofocus{{end}}></label>
  <label>The token that this server was started with <input type="password" name="token" autocomplete="current-password" required autofocus></label>
  <button class="primary">Sign in</button>
</form>
{{end}}

{{define "sign-out"}}{{template "head" "Sign out"}}
<form class="card alone" method="post" action="/sign-out">
  <h1>Sign out</h1>
  <p>This browser will forget the token{{with .}}, and the name {{.}}{{end}}.</p>
  <button class="primary" autofocus>Sign out</button>
</form>
{{end}}`))
