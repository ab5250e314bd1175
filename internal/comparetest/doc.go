// Package comparetest puts Tenon and the official Go client's tool runner through the
// same faults, from a scripted model. Its tests are the source of the comparisons in
// README.md and docs/guides/migrating.md, and fail when either runner changes.
package comparetest
