package main

import (
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
)

func TestLint(t *testing.T) {
	s := newService(t)
	s.do("POST /chat", "Customer: c1", `{"order":"A2","cents":1200,"reason":"It is dented."}`, 200)
	exampletest.Lint(t, s.model)
}
