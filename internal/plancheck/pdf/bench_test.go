package pdf_test

import (
	"os"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/testenv"
)

func BenchmarkPublishedCodes(b *testing.B) {
	for _, name := range []string{"A-Content", "G", "K", "M_vol_2"} {
		b.Run(name, func(b *testing.B) {
			data, err := os.ReadFile(testenv.Data(b, "codes", "uk-approved-documents", "Approved_Document_"+name+".pdf"))
			if err != nil {
				b.Fatal(err)
			}
			pages, err := pdf.Read(b.Context(), data) // starts PDFium
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := pdf.Read(b.Context(), data); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
		})
	}
}
