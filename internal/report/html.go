package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"

	"turnsight/internal/disk"
)

//go:embed *.html
var layouts embed.FS

// writeHTML fills in a layout, and saves it whole or not at all.
func writeHTML(path, layout string, content any) error {
	var html bytes.Buffer
	t, err := template.New(layout).Funcs(template.FuncMap{
		"percent": percent, "inline": inline, "symmetry": SymmetryText, "moments": drawMoments,
	}).ParseFS(layouts, layout, "head.html")
	if err == nil {
		err = t.Execute(&html, content)
	}
	if err == nil {
		err = disk.Replace(path, html.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing the report %s: %w", path, err)
	}
	return nil
}

// inline makes a picture part of the page. Base64 cannot break out of an attribute.
func inline(format string, picture []byte) template.URL {
	return template.URL("data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(picture))
}
