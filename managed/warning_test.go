package managed_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func picture(t *testing.T) tenon.Block {
	var data bytes.Buffer
	check(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1))))
	return tenon.Image(data.Bytes())
}

// drop is the turn at which the service leaves out the attachment at a path.
func drop(path string) tenontest.Turn {
	return tenontest.Fail(400, "It cannot be read.").ErrorCode("media_processing_failed", path)
}

func dropped(what string) string {
	return "the service went on without " + what + ": It cannot be read. (media_processing_failed_error)"
}

func wantWarnings(t *testing.T, c *tenon.Conversation, want ...string) {
	t.Helper()
	if got := c.Result().Warnings; !slices.Equal(got, want) {
		t.Errorf("got the warnings %q, want %q", got, want)
	}
}

func TestAttachmentOfAMessageIsDropped(t *testing.T) {
	s := newShop(t, drop("messages.0.content.2"), order, tenontest.Say("One."), drop("messages.0.content.1"), tenontest.Say("Two."), tenontest.Say("Three."))
	s.useStore()
	c := s.start()
	s.expect("One.", 1, 3)(c.Send(t.Context(), "Look.", tenon.Text("Two photos:"), picture(t), picture(t)))
	wantWarnings(t, s.load(c.ID()), dropped(`image 2 of the message "Look."`))

	s.expect("Two.", 1, 5)(c.Send(t.Context(), "Again.")) // the attachment lies before the last reply
	wantWarnings(t, c, dropped(`image 1 of the message "Look."`))

	s.expect("Three.", 1, 6)(c.Send(t.Context(), "Thanks."))
	wantWarnings(t, c)
}

func TestAttachmentOfAResultIsDropped(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("photo", `{}`)), drop("messages.2.content.0.content.0"), tenontest.Say("Blank."))
	s.cfg.Tools = []*tenon.Tool{tenon.Func("photo", "Takes a photo.", func(context.Context, struct{}) (tenon.Block, error) { return picture(t), nil })}
	c := s.start()
	s.expect("Blank.", 0, 3)(c.Send(t.Context(), "Take one."))
	want := dropped("image 1 of the result of call " + c.Result().Calls[0].ID + " to photo")
	wantWarnings(t, c, want)

	check(t, c.Rewind(t.Context()))
	s.expect("Blank.", 0, 3)(c.Resume(t.Context()))
	wantWarnings(t, c, want)
}

func TestAttachmentIsDroppedInATurnThatFails(t *testing.T) {
	s := newShop(t, drop("messages.0.content.0"), tenontest.Fail(500, "Oops"), tenontest.Say("Blank."))
	var lease tenon.Block
	check(t, lease.UnmarshalJSON([]byte(`{"type":"document","title":"Lease","source":{"type":"text","media_type":"text/plain","data":"A lease."}}`)))
	c := s.start()
	_, err := c.Send(t.Context(), "Read.", lease)
	wantAPIError(t, err, "retries_exhausted", true, "Oops")
	s.expect("Blank.", 0, 3)(c.Resume(t.Context()))
	wantWarnings(t, c, dropped(`document 1 ("Lease") of the message "Read."`))
}

func TestDroppedAttachmentThatTheServiceCannotPlace(t *testing.T) {
	for _, c := range []struct{ field, value, want string }{
		{"event_id", "null", "an attachment"},
		{"event_id", `"sevt_gone"`, "an attachment of event sevt_gone"},
		{"content_index", "null", `an attachment of the message "Look."`},
		{"content_index", "9", `an attachment of the message "Look."`},
	} {
		t.Run(c.field, func(t *testing.T) {
			s := newShop(t, drop("messages.0.content.0"), tenontest.Say("Blank."))
			field := regexp.MustCompile(`("` + c.field + `":)[^,]+`)
			s.rewrite(`/events`, func(line string) string { return field.ReplaceAllString(line, "${1}"+c.value) })
			res, err := s.agent().Run(t.Context(), "Look.", picture(t))
			check(t, err)
			wantWarnings(t, res.Conversation, dropped(c.want))
		})
	}
}

func TestRefusedResultIsReported(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Done."))
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if sends(r, "ordered") {
			return respond(r, http.StatusBadRequest)
		}
		return next(r)
	})
	res, err := s.agent().Run(t.Context(), "Order.")
	check(t, err)
	wantWarnings(t, res.Conversation, "the service went on without the result of call "+res.Calls[0].ID+" to order: it refused it as invalid or too large")
}
