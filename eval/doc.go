// Package eval measures whether a model picks the right tools.
//
// A [Case] is a prompt and the calls that it should cause. It can also have earlier
// turns, and say what the answer must be. [Run] sends each case several times and
// scores it, without running any handler. [Compare] does so for two sets of
// descriptions, and says whether they differ by more than noise.
// Cases are Go values, or come from YAML or from the Berkeley Function Calling
// Leaderboard's files by way of [ReadCases].
//
// In a test, [Report.Check] makes a gate of the result:
//
//	report, err := eval.Run(ctx, tenon.Config{Tools: tools}, cases, nil)
//	...
//	if err := report.Check(0.9); err != nil {
//		t.Error(err)
//	}
//
// Trials of one case tend to agree, so they are not independent evidence. All the
// statistics take the case as their unit: more cases narrow an interval, and more
// trials show which cases are unsteady.
package eval
