// Package comparetest puts Tenon and the official Go client's tool runner through the
// same faults, from a scripted model. Its tests are the source of the comparison in
// docs/guides/migrating.md, and fail when either runner changes.
package comparetest
