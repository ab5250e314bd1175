package revision

import "github.com/tenon/tenon/internal/plancheck/report"

// pairUnchanged pairs the units that say the same of the same thing. One that is
// alone of its family may have moved anywhere. A common one must have kept its place.
func pairUnchanged(was, now *side) {
	earlier := groupBy(was.units, (*unit).key)
	for _, u := range now.units {
		if found := earlier[u.key()]; !u.common && found != nil {
			keep(found[0], u)
		}
	}
	for _, u := range displaced(was, now) {
		if u.pair != nil {
			u.pair.pair, u.pair.same = nil, false
			u.pair, u.same = nil, false
		}
	}

	// The only one of its family under its heading needs no more to place it.
	pairCommon(was, now, func(*unit) bool { return false }, func(a, b []*unit) {
		if len(a) == 1 && len(b) == 1 {
			keep(a[0], b[0])
		}
	})
	// Others must follow the same paragraph or row,
	pairCommon(was, now, func(u *unit) bool { return !u.common || u.isTitle() }, keepAligned)
	// or the same unchanged one, if what stood between was edited, added or removed.
	pairCommon(was, now, func(u *unit) bool { return u.same && (!u.common || u.isTitle()) }, func(a, b []*unit) {
		if len(a) == len(b) {
			keepAligned(a, b)
		}
	})
}

// keep pairs two units as unchanged, if they read the same.
func keep(a, b *unit) bool {
	if a.key() != b.key() || !sameLabel(a, b) {
		return false
	}
	a.pair, a.same = b, true
	b.pair, b.same = a, true
	return true
}

// pairCommon calls pair with the unpaired units of each side that share a family, a section and a lead.
func pairCommon(was, now *side, isLead func(*unit) bool, pair func(a, b []*unit)) {
	group := func(s *side) map[[3]string][]*unit {
		leads := s.leads(isLead)
		open := filter(s.units, func(u *unit) bool { return u.common && u.pair == nil })
		return groupBy(open, func(u *unit) [3]string {
			if u.kind() == report.Heading {
				return [3]string{u.family, u.section}
			}
			return [3]string{u.family, u.section, leads[u.index]}
		})
	}
	earlier := group(was)
	for place, later := range group(now) {
		pair(earlier[place], later)
	}
}

// keepAligned pairs by position. If the lists differ in length, it pairs their equal starts and ends.
func keepAligned(a, b []*unit) {
	if len(a) == len(b) {
		for i := range a {
			keep(a[i], b[i])
		}
		return
	}
	for len(a) > 0 && len(b) > 0 && keep(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && keep(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
}

// displaced returns the later units that moved into the place of one much like them,
// as when "The stair is steel" and "The stair is wood" change headings.
func displaced(was, now *side) []*unit {
	const tries = 64 // for each unit, so that the time stays near linear
	left := filter(was.units, func(u *unit) bool { return u.pair == nil || u.pair.section != u.section })
	leftSection := groupBy(left, func(u *unit) string { return u.section })
	var found []*unit
	for _, u := range now.units {
		if u.pair == nil || u.kind() == report.Heading {
			continue
		}
		var rivals []*unit
		if u.section != u.pair.section {
			rivals = leftSection[u.section]
		} else if rival := exchangedWith(u, was, now); rival != nil {
			rivals = []*unit{rival}
		}
		for _, rival := range rivals[:min(len(rivals), tries)] {
			if isRival(u, rival) {
				found = append(found, u)
				break
			}
		}
	}
	return found
}

// exchangedWith returns the earlier unit that has changed places with a later one, if any.
// Neighbours, and rows of one table, are only put in another order.
func exchangedWith(u *unit, was, now *side) *unit {
	above, wasAbove := now.at(u.index-1), was.at(u.pair.index-1)
	if above == nil || above.pair == nil || wasAbove == nil || wasAbove.pair == nil {
		return nil
	}
	rival := was.at(above.pair.index + 1)
	if rival == nil || rival == u.pair || rival.pair == nil || rival.pair.index != wasAbove.pair.index+1 {
		return nil
	}
	if u.kind() == report.Row && rival.first().Table == u.pair.first().Table {
		return nil
	}
	return rival
}

// isRival reports whether two units may be statements of one thing.
func isRival(a, b *unit) bool {
	if a.name() != "" && b.name() != "" && a.name() != b.name() {
		return false
	}
	return a.kind() == b.kind() && likeness(a, b) >= 0.5
}
