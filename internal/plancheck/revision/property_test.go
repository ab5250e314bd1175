package revision_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

// sentence returns made-up words about a figure.
func sentence(r *rand.Rand) string {
	words := []string{"The"}
	for range 4 + r.IntN(8) {
		words = append(words, fmt.Sprintf("%c%c%c", 'a'+r.IntN(26), 'a'+r.IntN(26), 'a'+r.IntN(26)))
	}
	return strings.Join(slices.Insert(words, r.IntN(len(words)), fmt.Sprint(10+r.IntN(90))), " ") + "."
}

// sections returns the blocks of a report, by section. Its fields and rows repeat.
func sections(r *rand.Rand) [][]string {
	all := make([][]string, 2+r.IntN(6))
	for i := range all {
		all[i] = []string{fmt.Sprintf("# Wing %c", 'A'+i)}
		for range 1 + r.IntN(6) {
			width := 32 + r.IntN(2)
			table := fmt.Sprintf("|Door|Width|\n|-|-|\n|North|%d|\n|South|%d|", width, 32+r.IntN(2))
			all[i] = append(all[i], []string{sentence(r), sentence(r), fmt.Sprintf("Width: %d in", width), table}[r.IntN(4)])
		}
	}
	return all
}

func blocks(t testing.TB, list []string) *report.Document {
	return markdown(t, strings.Join(list, " / "))
}

func forSeeds(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := uint64(0); seed < 300 && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 1))) })
	}
}

func shuffle[T any](r *rand.Rand, list []T) {
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// checkAccounts checks that each passage is either in one change or paired with one that reads the same.
func checkAccounts(t *testing.T, d *revision.Diff, before, after *report.Document) {
	t.Helper()
	was, now := make([]int, len(before.Passages)), make([]int, len(after.Passages))
	for _, c := range d.Changes {
		for _, i := range c.WasPassages {
			was[i]++
		}
		for _, i := range c.Passages {
			now[i]++
		}
	}
	for _, p := range before.Passages {
		i, same := d.Passage(p.Index)
		start, end, sameRange := d.Range(p.Start, p.End())
		if same != sameRange {
			t.Fatalf("%q: Passage says %t and Range %t", p.Text, same, sameRange)
		}
		if same {
			was[p.Index]++
			now[i]++
			if after.Passages[i].Text != p.Text || after.Text[start:end] != p.Text {
				t.Errorf("%q is paired with %q", p.Text, after.Passages[i].Text)
			}
		}
	}
	if slices.ContainsFunc(slices.Concat(was, now), func(n int) bool { return n != 1 }) {
		t.Errorf("passages are counted %v and %v times, want once", was, now)
	}
}

func TestShuffle(t *testing.T) {
	forSeeds(t, func(t *testing.T, r *rand.Rand) {
		all := sections(r)
		before := blocks(t, slices.Concat(all...))
		shuffle(r, all)
		after := blocks(t, slices.Concat(all...))
		checkAccounts(t, check(t, before, after), before, after)

		list := []string{"# A", "# B"}
		for range 20 {
			list = append(list, sentence(r))
		}
		before = blocks(t, list)
		shuffle(r, list)
		check(t, before, blocks(t, list))
	})
}

func TestShuffledValuesKeepTheirHeadings(t *testing.T) {
	forSeeds(t, func(t *testing.T, r *rand.Rand) {
		list := slices.Concat(sections(r)...)
		before := blocks(t, list)
		shuffle(r, list)
		after := blocks(t, list)
		d := compare(t, before, after)
		checkAccounts(t, d, before, after)
		for _, p := range before.Passages {
			i, same := d.Passage(p.Index)
			if same && strings.HasPrefix(p.Text, "Width") && strings.Count(before.Text, "Width:") > 1 && after.Passages[i].Heading != p.Heading {
				t.Errorf("%q went unchanged from %q to %q", p.Text, p.Heading, after.Passages[i].Heading)
			}
		}
	})
}

func TestEditOneDigit(t *testing.T) {
	forSeeds(t, func(t *testing.T, r *rand.Rand) {
		text := []byte(strings.Join(slices.Concat(sections(r)...), " / "))
		before := markdown(t, string(text))
		at := r.IntN(len(text))
		for text[at] < '0' || text[at] > '9' {
			at = r.IntN(len(text))
		}
		text[at] = '0' + (text[at]-'0'+1)%10
		after := markdown(t, string(text))
		d := compare(t, before, after)
		checkAccounts(t, d, before, after)
		if len(d.Changes) != 1 || !slices.Equal(d.Changes[0].WasPassages, d.Changes[0].Passages) {
			t.Errorf("changes: %q", describe(d, after))
		}
	})
}

func TestInsertAndDelete(t *testing.T) {
	forSeeds(t, func(t *testing.T, r *rand.Rand) {
		list, added := slices.Concat(sections(r)...), sentence(r)
		short := blocks(t, list)
		long := blocks(t, slices.Insert(list, r.IntN(len(list)+1), added))
		checkAccounts(t, check(t, short, long, "=> "+added), short, long)
		checkAccounts(t, check(t, long, short, added+" =>"), long, short)
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, shape := range []struct {
		name  string
		block func(i, round int) string
	}{
		{"unchanged", func(i, _ int) string { return sentence(rand.New(rand.NewPCG(uint64(i), 0))) }},
		{"rewritten", func(i, round int) string { return sentence(rand.New(rand.NewPCG(uint64(i), uint64(round)))) }},
		{"edited", func(i, round int) string { return fmt.Sprintf("Door %d is %d in wide.", i, 32+round) }},
		{"alike", func(_, _ int) string { return "Width: 32 in" }},
		{"alike and edited", func(_, round int) string { return fmt.Sprintf("Width: %d in", 32+round) }},
		{"same opening", func(_, round int) string { return "It is wide" + strings.Repeat(" It is wide", round) }},
		{"headings renamed", func(i, round int) string { return fmt.Sprintf("# Room %d-%d / Width: 32 in", i, round) }},
	} {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				var was, now []string
				for i := range n {
					was, now = append(was, shape.block(i, 0)), append(now, shape.block(i, 1))
				}
				before, after := blocks(b, was), blocks(b, now)
				b.ReportAllocs()
				for b.Loop() {
					compare(b, before, after)
				}
			})
		}
	}
}
