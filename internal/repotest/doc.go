// Package repotest tests the repository as a whole: that the public API stays
// compatible, that a package links only what it needs and is quick to compile, that
// the manual's code compiles and its links lead somewhere, and that the tutorial works.
//
// Its tests share no state between goroutines, so they are left out of a build with
// the race detector.
package repotest
