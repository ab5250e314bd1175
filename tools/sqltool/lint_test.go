package sqltool_test

import (
	"testing"

	"github.com/tenon/tenon/lint"
)

func TestLint(t *testing.T) { lint.Test(t, newDatabase(t, false).tools(t, options{FreeQuery: true})) }
