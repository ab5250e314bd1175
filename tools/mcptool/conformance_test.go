package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/oauthtest"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
	"github.com/tenon/tenon/tools/oauth"
)

// notApplicable gives the reason for each client scenario that need not pass.
var notApplicable = map[string]string{
	"auth/cross-app-access-complete-flow": "it tests an extension, the exchange of a company's single sign-on for a token, which the client does not offer",
}

// conformanceClient is the program that the suite runs. It has a scripted model call each
// of the server's tools, and accepts any question as it stands.
func conformanceClient(url string) {
	ctx, scenario := context.Background(), os.Getenv("MCP_CONFORMANCE_SCENARIO")
	if notApplicable[scenario] != "" {
		return
	}
	c, err := mcptool.Connect(ctx, url, &options{OAuth: conformanceOAuth(scenario), Questions: strings.HasPrefix(scenario, "elicitation")})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for _, tool := range c.Tools() {
		model := tenontest.Start(tenontest.Reply(tenontest.Call(tool.Info().Name, `{"a":2,"b":3}`)), tenontest.Say("Done."))
		agent, err := tenon.New(tenon.Config{Client: model.Client(), Tools: c.Tools()})
		if err != nil {
			log.Fatal(err)
		}
		res, err := agent.Run(ctx, "Go.")
		for errors.Is(err, tenon.ErrPending) {
			if err = mcptool.QuestionOf(res.Pending[0]).Accept(ctx, res.Conversation, nil); err == nil {
				res, err = res.Conversation.Resume(ctx)
			}
		}
		if err != nil || res.Calls[0].Result.IsError {
			log.Fatal(res.Calls, err)
		}
	}
}

func conformanceOAuth(scenario string) *oauth.Config {
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
		Key    string `json:"private_key_pem"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // most scenarios give none
	cfg := &oauth.Config{ClientID: given.ID, ClientSecret: given.Secret, PrivateKey: given.Key, Browser: oauthtest.Browser("ann")}
	switch scenario {
	case "auth/pre-registration":
		cfg.RedirectURL = "http://127.0.0.1/callback"
	case "auth/basic-cimd":
		cfg.ClientID = "https://conformance-test.local/client-metadata.json" // which is only compared
	}
	return cfg
}

var scenarioSummary = regexp.MustCompile(`(?m)^(.) (\S+): \d+ passed, \d+ failed.*`)

func TestClientConformance(t *testing.T) {
	cfg := program(t, "client")
	t.Parallel()
	suite := func(args ...string) (string, error) {
		args = append([]string{"client", "--command", cfg.Command[0], "--timeout", "120000"}, args...)
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "conformance"), args...)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), cfg.Env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, _ := suite("--suite", "all") // it fails for what does not apply
	results := scenarioSummary.FindAllStringSubmatch(out, -1)
	if len(results) != 26 {
		t.Fatalf("found %d scenarios in:\n%s", len(results), out)
	}
	for _, result := range results {
		passed, scenario := result[1] == "✓", result[2]
		if reason := notApplicable[scenario]; reason != "" {
			t.Logf("%s does not apply: %s", scenario, reason)
			continue
		}
		// This one allows a client 200 ms of delay, which it cannot keep to beside the others.
		for tries := 0; !passed && scenario == "sse-retry" && tries < 5; tries++ {
			_, err := suite("--scenario", scenario)
			passed = err == nil
		}
		if !passed {
			details, _ := suite("--scenario", scenario)
			t.Errorf("%s\n%s", result[0], details)
		}
	}
	// The summary leaves out how the client ended. Only where it is meant to be refused may it fail.
	if failures := strings.Count(out, "Client exited with code"); failures != 2 {
		t.Errorf("the client failed %d times, and should only in auth/resource-mismatch and auth/scope-retry-limit:\n%s", failures, out)
	}
}
