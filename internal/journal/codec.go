package journal

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// recordOptions are lax, since the data of a result may be someone else's JSON.
var recordOptions = json.JoinOptions(
	json.Deterministic(true),
	jsontext.PreserveRawStrings(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
)

// Encode returns the bytes that a store keeps.
func (r *Record) Encode() ([]byte, error) { return json.Marshal(r, recordOptions) }

// Decode reads a stored record. Of a skippable record of an unknown kind, it keeps
// only the kind and the time.
func Decode(data []byte) (*Record, error) {
	r := new(Record)
	err := json.Unmarshal(data, r, recordOptions)
	if err == nil && r.Version == Version && isKnown(r.Kind) {
		return r, r.checkValues()
	}

	// Another version or kind may give any other field another type.
	var head struct {
		Version   int       `json:"v"`
		Kind      Kind      `json:"kind"`
		Time      time.Time `json:"time"`
		Skippable bool      `json:"skippable"`
	}
	headErr := json.Unmarshal(data, &head, recordOptions)
	switch {
	case head.Version > Version:
		return nil, fmt.Errorf("it has format version %d and this program reads %d: upgrade Tenon", head.Version, Version)
	case headErr != nil, isKnown(head.Kind) && err != nil:
		return nil, fmt.Errorf("it is damaged: %w", cmp.Or(headErr, err))
	case head.Version != Version:
		return nil, errors.New("it has no format version")
	case !head.Skippable:
		return nil, unknownValue("kind", string(head.Kind))
	}
	return &Record{Version: head.Version, Kind: head.Kind, Time: head.Time, Skippable: true}, nil
}

func isKnown(k Kind) bool {
	_, ok := kinds[k]
	return ok
}

// checkValues refuses a flag from a later release, which might be stricter than any today.
func (r *Record) checkValues() error {
	all := slices.Collect(maps.Values(r.Rules))
	if r.Opening != nil {
		all = slices.AppendSeq(all, maps.Values(r.Opening.Rules))
	}
	for _, p := range r.Plans {
		all = append(all, Rules{Effect: p.Effect})
	}
	for _, rules := range all {
		if !slices.Contains([]Effect{Writes, Idempotent, ReadOnly}, rules.Effect) {
			return unknownValue("effect", string(rules.Effect))
		}
		if !slices.Contains([]string{"", Always, Sometimes}, rules.Approval) {
			return unknownValue("approval", rules.Approval)
		}
	}
	return nil
}

func unknownValue(field, value string) error {
	return fmt.Errorf("its %s %.80q is unknown to this program: upgrade Tenon", field, value)
}
