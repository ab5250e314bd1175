// Package livetest checks what Tenon assumes of Anthropic's API against the live
// service. It spends money, so it runs only when TENON_LIVE is set:
//
//	TENON_LIVE=1 ANTHROPIC_API_KEY=... go test ./internal/livetest -run TestLive -count=1 -v
//
// docs/reference/live.md has the rest. The package's other tests run the same checks against a
// scripted model on loopback.
package livetest
