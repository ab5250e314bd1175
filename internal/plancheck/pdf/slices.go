package pdf

import (
	"cmp"
	"slices"
)

// count returns how many of list satisfy is.
func count[T any](list []T, is func(T) bool) int {
	n := 0
	for _, v := range list {
		if is(v) {
			n++
		}
	}
	return n
}

// all reports whether every one of list satisfies is.
func all[T any](list []T, is func(T) bool) bool { return count(list, is) == len(list) }

// filter returns those of list that satisfy is.
func filter[T any](list []T, is func(T) bool) []T {
	var yes []T
	for _, v := range list {
		if is(v) {
			yes = append(yes, v)
		}
	}
	return yes
}

// partition returns those of list that satisfy is, and the others.
func partition[T any](list []T, is func(T) bool) (yes, no []T) {
	for _, v := range list {
		if is(v) {
			yes = append(yes, v)
		} else {
			no = append(no, v)
		}
	}
	return yes, no
}

// sortedBy returns a copy of list in the order of key. Equals keep their order.
func sortedBy[T any, K cmp.Ordered](list []T, key func(T) K) []T {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return list
}

// chunks cuts list before each element that does not go on with the chunk so far.
func chunks[T any](list []T, goesOn func(chunk []T, next T) bool) [][]T {
	var found [][]T
	for len(list) > 0 {
		n := 1
		for n < len(list) && goesOn(list[:n], list[n]) {
			n++
		}
		found, list = append(found, list[:n:n]), list[n:]
	}
	return found
}

func last[T any](list []T) T { return list[len(list)-1] }

// median returns the middle one of values, which must not be empty. It sorts them.
func median(values []float32) float32 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
