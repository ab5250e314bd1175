package quantity_test

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// certified reports, for each sentence in a file, whether the program would vouch
// that the marked figure is the value, with no help from the model.
func certified(t *testing.T, file string) map[string]bool {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line = strings.TrimSpace(line)
		source := quoting(line)
		value := parse(t, source.Quotation, quantity.Unknown)
		o, err := quantity.Claim{Value: value, Report: &source, Relation: quantity.Between, Limits: []quantity.Quantity{value, value}}.Judge()
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		all[line] = o.Complies && o.Doubt == ""
	}
	return all
}

func TestWhatTheWordsDenyIsNotCertified(t *testing.T) {
	for sentence, ok := range certified(t, "testdata/denying.txt") {
		if ok {
			t.Errorf("certified: %s", sentence)
		}
	}
}

func TestPlainWordsRaiseNoDoubt(t *testing.T) {
	for sentence, ok := range certified(t, "testdata/plain.txt") {
		if ok == strings.HasPrefix(sentence, "?") {
			t.Errorf("certified is %t: %s", ok, sentence)
		}
	}
}

func TestAnyWordsAreJudgedAndNoneCertifyWhatIsUnder(t *testing.T) {
	pieces := strings.Split("the,a,door,is,be,to,of,at,and,but,or less,not,ne,que,min,max.,over,about,shy,only,32,30 in,32 in,(815 mm),2 doors,±,<,-,x,(,),|,.,:,\n,É", ",")
	words := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8)
	rapid.Check(t, func(rt *rapid.T) {
		before, after := strings.Join(words.Draw(rt, "before"), " "), strings.Join(words.Draw(rt, "after"), " ")
		c := claim(t, "32 in", "at_least 32 in")
		c.Code = &quantity.Source{Quotation: after + " 32 in " + before}
		c.Report = &quantity.Source{Before: before + "; it is under ", Quotation: "32 in", After: " wide " + after}
		if got := judged(c); strings.HasPrefix(got, "complies:") {
			rt.Errorf("%+v: %s", c.Report, got)
		}
	})
}
