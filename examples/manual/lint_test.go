package main

import (
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/lint"
	"github.com/tenon/tenon/tenontest"
)

func TestLint(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("Hello."))
	exampletest.Run(t, srv, main, "")
	tools, err := lint.Parse(srv.Requests()[0].Body)
	if err != nil {
		t.Fatal(err)
	}
	lint.Test(t, tools)
}
