package tenontest

import (
	"regexp"
	"slices"
	"strings"
)

// A model holds what the rules need to know of one. The zero model allows everything.
type model struct {
	window    int // tokens
	maxOutput int
	cacheMin  int // the shortest prefix that is cached, in tokens

	refusedThinking []string // values of thinking.type
	refusedEffort   []string
	noPrefill       bool
	noForcedTool    bool
	noSystemRole    bool
	noFormat        bool
	noCitations     bool
	bindsThinking   bool
	noResumption    bool // it cannot continue an incomplete block
	noSummary       bool // it has no compaction on demand
	noProgrammatic  bool
	noAsync         bool // it has neither the wait tool nor running results
	hidesRemarks    bool // it writes its remarks between calls as thinking
	noFast          bool
	previewsFast    bool // fast mode needs its beta

	noComputerTool          bool // it takes only the computer toolset
	noComputerToolOnBedrock bool
	needsProfile            bool // InvokeModel wants a prefix such as "global."
	oldOnBedrock            bool // InvokeModel serves it from the older integration
}

// A generation is a model's family and its version times ten.
type generation struct {
	family   string
	version  int
	cacheMin int
}

var generations = map[string]generation{
	"fable-5-2": {"fable", 52, 512}, "mythos-5-2": {"fable", 52, 512},
	"fable-5-1": {"fable", 51, 512}, "mythos-5-1": {"fable", 51, 512},
	"fable-5": {"fable", 50, 512}, "mythos-5": {"fable", 50, 512},
	"mythos-preview": {"fable", 46, 4096},

	"opus-5-6": {"opus", 56, 512}, "opus-5-5": {"opus", 55, 512}, "opus-5": {"opus", 50, 512},
	"opus-4-8": {"opus", 48, 1024}, "opus-4-7": {"opus", 47, 2048},
	"opus-4-6": {"opus", 46, 4096}, "opus-4-5": {"opus", 45, 4096},

	"sonnet-5-6": {"sonnet", 56, 512}, "sonnet-5-5": {"sonnet", 55, 512}, "sonnet-5": {"sonnet", 50, 1024},
	"sonnet-4-6": {"sonnet", 46, 1024}, "sonnet-4-5": {"sonnet", 45, 1024},
	"sonnet-4-0": {"sonnet", 40, 1024}, "sonnet-4": {"sonnet", 40, 1024},
	"3-7-sonnet": {"sonnet", 37, 1024},

	"haiku-5-5": {"haiku", 55, 512}, "haiku-4-5": {"haiku", 45, 4096},
	"3-5-haiku": {"haiku", 35, 2048}, "3-haiku": {"haiku", 30, 2048},
}

// modelName strips a date, and what Bedrock and Vertex put around a name.
var modelName = regexp.MustCompile(`^(?:(?:[a-z-]+\.)?anthropic\.)?claude-(.+?)(?:[-@]\d{8}|-latest)?(?:-v\d+(?::\d+)?)?$`)

func (s *Server) lookupModel(name string) (model, bool) {
	s.mu.Lock()
	extra := slices.Contains(s.extraModels, name)
	s.mu.Unlock()
	if extra {
		return model{}, true
	}
	match := modelName.FindStringSubmatch(name)
	if match == nil {
		return model{}, false
	}
	g, ok := generations[match[1]]
	return g.model(), ok
}

func (g generation) model() model {
	v := g.version
	newest := v >= 55 || g.family == "fable" && v >= 51
	fast := g.family == "opus" && v >= 50 || g.family == "fable" && v >= 52
	m := model{
		window: 200_000, maxOutput: 64_000, cacheMin: g.cacheMin,
		noPrefill:      v >= 46,
		noForcedTool:   newest && g.family != "haiku",
		noSystemRole:   v < 48 || g.family == "sonnet" && v == 50,
		noFormat:       v < 45,
		noCitations:    v < 35,
		bindsThinking:  newest,
		noResumption:   v < 48,
		noSummary:      v < 46,
		noProgrammatic: v < 45 || g.family == "haiku" && v == 45,
		noAsync:        v < 48,
		hidesRemarks:   newest,
		noFast:         !fast,
		previewsFast:   fast && v == 50,

		noComputerTool:          v >= 55,
		noComputerToolOnBedrock: v >= 56,
		needsProfile:            v >= 37,
		oldOnBedrock:            v <= 46,
	}
	if v >= 46 {
		m.window, m.maxOutput = 1_000_000, 128_000
	}
	if v == 46 {
		m.refusedEffort = []string{"xhigh"}
	}
	for mode, refused := range map[string]bool{
		"enabled":       v >= 47,
		"adaptive":      v <= 45,
		"disabled":      g.family == "fable" || m.noForcedTool,
		"between_tools": g.family != "sonnet" || v != 55,
	} {
		if refused {
			m.refusedThinking = append(m.refusedThinking, mode)
		}
	}
	return m
}

func (m model) effortLevels() string {
	levels := []string{"high", "low", "max", "medium", "xhigh"}
	return strings.Join(slices.DeleteFunc(levels, func(l string) bool { return slices.Contains(m.refusedEffort, l) }), ", ")
}
