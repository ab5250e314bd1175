package revision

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
	pairCommon(was, now, (*unit).isLead, keepAligned)
	// or the same unchanged one, if what stood between was edited, added or removed.
	pairCommon(was, now, func(u *unit) bool { return u.same && u.isLead() }, func(a, b []*unit) {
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
			if lead := leads[u.index]; lead != nil {
				return [3]string{u.family, u.section, lead.key()}
			}
			return [3]string{u.family, u.section}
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

// doubtLeads marks as changed each common unit whose lead was replaced, rather than
// edited. It can tell which only once the edits are paired.
func doubtLeads(was, now *side) {
	wasLeads, nowLeads := was.leads((*unit).isLead), now.leads((*unit).isLead)
	var doubted []*unit
	for _, u := range now.units {
		if !u.same || !u.common {
			continue
		}
		a, b := wasLeads[u.pair.index], nowLeads[u.index]
		if a != nil && b != nil && !a.same && !b.same && a.pair != b && a.key() != b.key() {
			doubted = append(doubted, u)
		}
	}
	for _, u := range doubted {
		u.same, u.pair.same = false, false
	}
}
