package history

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// WriteCSV writes entries for a spreadsheet. corrected gives the class that each was corrected to, if any.
func WriteCSV(w io.Writer, entries []*Entry, corrected map[int64]string) error {
	rows := [][]string{{"time", "class", "nearest", "confidence", "novelty", "verdict", "reason", "request", "program", "model", "track", "views", "corrected_to"}}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	for _, e := range entries {
		rows = append(rows, []string{
			e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), cell(e.Class), cell(e.Nearest), number(e.Confidence), number(e.Novelty), e.Verdict, e.Reason,
			cell(e.Request), cell(e.Program), e.Model, strconv.Itoa(e.Track), strconv.Itoa(e.Views), cell(corrected[e.ID]),
		})
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // Without the mark Excel does not read UTF-8.
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}

// cell puts an apostrophe before whatever a spreadsheet could take for a formula. In much of
// Europe a spreadsheet also starts a cell at a semicolon, and pays no heed to the quotes around it.
func cell(text string) string {
	var out strings.Builder
	starts := true
	for _, r := range text {
		if starts && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		starts = strings.ContainsRune(";\t\r\n", r) || starts && (unicode.IsSpace(r) || r == '"')
	}
	return out.String()
}
