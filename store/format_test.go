package store_test

import (
	"fmt"
	"testing"

	"github.com/tenon/tenon"
)

func TestARecordThatCannotBeReadStopsEverything(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		for record, want := range map[string]string{
			`{"v":2,"kind":{"new":"shape"}}`:                              "format version 2 and this program reads 1: upgrade Tenon",
			`{"v":1,"kind":"vote"}`:                                       `kind "vote" is unknown to this program: upgrade Tenon`,
			`{"v":1,"kind":"vote","calls":3}`:                             `kind "vote" is unknown`,
			`{"v":1,"kind":"gate","calls":[{"effect":"costly"}]}`:         `effect "costly" is unknown`,
			`{"v":1,"kind":"tools","rules":{"pay":{"approval":"twice"}}}`: `approval "twice" is unknown`,
			`{"v":1,"kind":"start","call":3,"skippable":true}`:            "damaged",
			`{"kind":"user"}`:                                             "no format version",
			`{"v":1,"kind":"us`:                                           "damaged",
			`{"v":1,"kind":"start","call":"toolu_none"}`:                  "does not fit",
		} {
			w := newWorld(t, b, payRent)
			cfg := with(w.pay(tenon.NeedsApproval()))
			call := w.waiting(cfg)
			held, s := w.load(cfg), open(t, w.place)
			must(t, s.Append(t.Context(), tenon.Batch{ID: "run", At: 3, Records: [][]byte{[]byte(record)}, State: tenon.StateRunning}))

			_, loadErr := w.agent(cfg).Load(t.Context(), "run")
			_, resumeErr := held.Resume(t.Context())
			for _, err := range []error{loadErr, resumeErr, held.Approve(t.Context(), call.ID, asAgreed), held.Add(t.Context(), "Hello?")} {
				contains(t, fmt.Sprint(err), `record 3 of conversation "run"`, want)
			}
			if rest, err := s.Load(t.Context(), "run", 4); err != nil || len(rest) > 0 {
				t.Errorf("after it the store has %q, %v", rest, err)
			}
			w.expectPaid()
		}
	})
}

func TestWhatALaterReleaseMayAdd(t *testing.T) {
	w := newWorld(t, backend{name: "sqlite"}, payRent, sayDone)
	cfg := with(w.pay(tenon.NeedsApproval()))
	call := w.waiting(cfg)
	must(t, open(t, w.place).Append(t.Context(), tenon.Batch{ID: "run", At: 3, State: tenon.StateRunning, Records: [][]byte{
		[]byte(`{"v":1,"kind":"label","skippable":true,"calls":"of another type","usage":{"turns":99}}`),
		[]byte(`{"v":1,"kind":"approval","call":"` + call.ID + `","seconded":{"by":"auditor"}}`),
	}}))
	w.finish(w.load(cfg))
	w.expectPaid(rent)
	w.expectKinds("opening user reply label approval start result reply")
}
