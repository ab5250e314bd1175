package main

import (
	"testing"

	"github.com/tenon/tenon/lint"
)

func TestLint(t *testing.T) {
	s := newService(t)
	s.do("POST /chat", "Customer: c1", `{"order":"A2","cents":1200,"reason":"It is dented."}`, 200)
	tools, err := lint.Parse(s.model.Requests()[0].Body)
	s.check(err)
	lint.Test(t, tools)
}
