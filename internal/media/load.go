package media

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/content"
)

// A Load is what some blocks count toward the limits on a whole request.
type Load struct {
	Bytes int

	images, documents, pages int
	longestSide              int // of an image, in pixels
	largestImage             int // in bytes of base64
	linked                   int // images and documents given by a URL or a file's id
}

// Measure returns the load of blocks that have passed [Check].
func Measure(blocks []content.Block) Load {
	var sum Load
	for _, b := range blocks {
		sum.Bytes += b.Size()
		for file := range files(b) {
			sum = sum.Add(measureFile(file))
		}
	}
	return sum
}

func measureFile(b content.Block) Load {
	var l Load
	var data []byte
	source := b.Get("source")
	switch source.Get("type").Str {
	case "base64":
		data, _ = base64.StdEncoding.DecodeString(source.Get("data").Str) // Check has decoded it
	case "url", "file":
		l.linked = 1
	}
	if b.Type() == "document" {
		l.documents = 1
		l.pages = countPages(data)
		return l
	}
	size, _ := sizeOf(data) // zero if the image is elsewhere
	l.images = 1
	l.longestSide = max(size.X, size.Y)
	l.largestImage = base64.StdEncoding.EncodedLen(len(data))
	return l
}

// Add returns the load of both l and m.
func (l Load) Add(m Load) Load {
	l.Bytes += m.Bytes
	l.images += m.images
	l.documents += m.documents
	l.pages += m.pages
	l.linked += m.linked
	l.longestSide = max(l.longestSide, m.longestSide)
	l.largestImage = max(l.largestImage, m.largestImage)
	return l
}

// Limits are those that depend on the model, and on the cloud that serves it.
type Limits struct {
	ImageBytes   int // of one image, in base64
	Images       int // in a request
	Pages        int // of all the PDFs in a request
	RequestBytes int

	InlineOnly         bool // no image or document can be given by a URL or a file's id
	DocumentsAreImages bool // each counts toward the number past which images must be small
}

const (
	// A request with more than fewImages can have none that is over smallSide a side.
	fewImages = 20
	smallSide = 2000

	// One message cannot take all that a request can, so that a run can go on after it.
	messageImages = 100
	messageBytes  = 64 << 20

	// headroom is the part of a request that is kept for the text that follows.
	headroom = 4 << 20
)

// Admit returns why more cannot be added to a request, or nil. The load of the request
// so far includes that of the message which more would join.
func (l Limits) Admit(request, message, more Load) error {
	const wayOn = "send less, compact the conversation or start another"
	request = request.Add(more)
	message = message.Add(more)
	counted, added := request.images, more.images
	if l.DocumentsAreImages {
		counted += request.documents
		added += more.documents
	}
	switch {
	case more.largestImage > l.ImageBytes:
		return imageTooLarge(more.largestImage, l.ImageBytes)
	case more.linked > 0 && l.InlineOnly:
		return errors.New("this cloud takes no image or document by a URL or a file's id: send its bytes")
	case message.images > messageImages || message.Bytes > messageBytes:
		return fmt.Errorf("one message can hold %d images, and %d MB of images and PDFs", messageImages, messageBytes>>20)
	case more.images > 0 && request.images > l.Images:
		return fmt.Errorf("the conversation would hold %d images and the API allows %d: %s", request.images, l.Images, wayOn)
	case more.pages > 0 && request.pages > l.Pages:
		return fmt.Errorf("the conversation would hold %d pages of PDF and the API allows %d: %s", request.pages, l.Pages, wayOn)
	case counted > fewImages && more.longestSide > smallSide:
		return fmt.Errorf("an image is %d pixels long, and past %d images the API allows %d a side: scale it down", more.longestSide, fewImages, smallSide)
	case counted > fewImages && added > 0 && request.longestSide > smallSide:
		return fmt.Errorf("the conversation has an image over %d pixels a side, so the API allows it only %d images: %s", smallSide, fewImages, wayOn)
	case request.Bytes > l.RequestBytes-headroom:
		return fmt.Errorf("the conversation would take %d MB, which leaves too little of the %d MB that a request can have: %s", request.Bytes>>20, l.RequestBytes>>20, wayOn)
	}
	return nil
}
