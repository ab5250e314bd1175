package review

import (
	"testing"

	"github.com/tenon/tenon/internal/gen/gentest"
	"github.com/tenon/tenon/lint"
)

func TestLint(t *testing.T) {
	lint.Test(t, (&run{Service: &Service{}, m: &manifest{}}).tools(Part{Pass: Facts}, nil))
}

func TestGeneratedFileIsCurrent(t *testing.T) { gentest.Current(t, ".") }
