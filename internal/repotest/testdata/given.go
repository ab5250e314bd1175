// The names that a fragment in the manual may use without declaring them.
package manual

import (
	"context"
	"net/http"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
)

var (
	ctx            context.Context
	t              *testing.T
	agent          *tenon.Agent
	cfg            tenon.Config
	temporalClient client.Client
	signedIn       func(*http.Request) (chat.User, error)
	tools          []*tenon.Tool
	system, callID string
	library        *Library
)

type (
	Day     struct{}
	Section struct{}
	Library struct{}
)

func (*Library) LookupTool() *tenon.Tool
func (*Library) SearchTool() *tenon.Tool
