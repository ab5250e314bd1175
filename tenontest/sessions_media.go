package tenontest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// dropMedia takes the images and documents that a failure blames out of the
// history. It returns the fields of a session.error for each.
func (s *session) dropMedia(failure gjson.Result) (events []string) {
	for _, path := range elements(failure.Get("details.paths")) {
		steps := strings.Split(path.Str, ".") // messages.N.content.N, and so on
		if len(steps) < 4 {
			continue
		}
		i, err := strconv.Atoi(steps[1])
		if err != nil || s.origins[i] == "" {
			continue
		}
		inside := strings.Join(steps[2:], ".")
		if typ := gjson.Get(s.messages[i], inside+".type").Str; typ != "image" && typ != "document" {
			continue
		}
		s.messages[i] = set(s.messages[i], inside, `{"type":"text","text":"[An attachment was left out.]"}`)
		index, _ := strconv.Atoi(steps[len(steps)-1])
		events = append(events, fmt.Sprintf(`{"error":{"type":%s,"message":%s,"event_id":%q,"content_index":%d,"retry_status":{"type":"retrying"}}}`,
			quote(failure.Get("details.error_code").Str+"_error"), quote(failure.Get("message").Str), s.origins[i], index))
	}
	return events
}
