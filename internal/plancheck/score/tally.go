package score

// A Tally counts defects and traps, in one review or several.
type Tally struct {
	Planted     int `json:"planted"`  // defects in the answers
	Reported    int `json:"reported"` // findings other than "complies"
	Found       int `json:"found"`    // planted defects with the right section and verdict
	Traps       int `json:"traps"`
	TrapsPassed int `json:"traps_passed"`

	OnFigures int `json:"on_figures"` // failures that were found, and rest on figures
	Computed  int `json:"computed"`   // those of them whose arithmetic the program did
	Attempts  int `json:"attempts"`   // calls to record or amend findings
	Refused   int `json:"refused"`    // those of them that were sent back, rightly or not
}

// Add adds u to t.
func (t *Tally) Add(u Tally) {
	t.Planted += u.Planted
	t.Reported += u.Reported
	t.Found += u.Found
	t.Traps += u.Traps
	t.TrapsPassed += u.TrapsPassed
	t.OnFigures += u.OnFigures
	t.Computed += u.Computed
	t.Attempts += u.Attempts
	t.Refused += u.Refused
}

// Precision returns the share of reported defects that were planted, or nil if none was reported.
func (t Tally) Precision() *float64 { return share(t.Found, t.Reported) }

// Recall returns the share of planted defects that were found, or nil if none was planted.
func (t Tally) Recall() *float64 { return share(t.Found, t.Planted) }

func share(n, of int) *float64 {
	if of == 0 {
		return nil
	}
	return new(float64(n) / float64(of))
}

// Kinds counts planted defects by their kind.
type Kinds map[string]KindTally

// A KindTally counts the defects of one kind.
type KindTally struct {
	Planted int `json:"planted"`
	Found   int `json:"found"`
}

// Add counts more defects of a kind.
func (k Kinds) Add(kind string, more KindTally) {
	k[kind] = KindTally{k[kind].Planted + more.Planted, k[kind].Found + more.Found}
}
