package mesh

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"turnsight/capture"
	"turnsight/frame"
)

const (
	// maxFiles bounds the material files and the pictures that one mesh brings in, and maxSearches the names looked for.
	maxFiles, maxSearches = 256, 4096
	// textureSide is the most texels kept across a texture. Finer ones would only alias in a view.
	textureSide = 1024
)

// findMaterials reads the material files, and finds where the textures are.
func (b *builder) findMaterials(meshPath string) {
	dir, found := filepath.Dir(meshPath), map[[2]string]string{}
	from := func(base string) func(string) string {
		return func(name string) string {
			key := [2]string{base, name}
			if _, tried := found[key]; !tried && len(found) < maxSearches {
				if found[key] = locate(base, name); found[key] == "" {
					found[key] = locate(dir, name)
				}
			}
			return found[key]
		}
	}
	for i := range b.Materials {
		if name := b.Materials[i].image; name != "" {
			b.setTexture(int32(i), name, from(dir))
		}
	}
	var done []string
	for _, line := range b.libraries {
		// A line holds one name with spaces, or several names. A pair that was renamed keeps the old name inside.
		var files []string
		for _, names := range [][]string{{line}, strings.SplitN(line, " ", maxFiles), {strings.TrimSuffix(filepath.Base(meshPath), filepath.Ext(meshPath)) + ".mtl"}} {
			for _, name := range names {
				if file := from(dir)(name); file != "" {
					files = append(files, file)
				}
			}
			if files != nil {
				break
			}
		}
		if files == nil {
			b.warn("its material file %.100q is missing, so it is drawn grey", line)
		}
		for _, file := range files {
			if slices.Contains(done, file) {
				continue
			}
			done = append(done, file)
			data, err := readFile(file)
			if err != nil {
				b.warn("it is drawn without the materials in %s: %v", file, err)
			}
			b.parseMTL(data, from(filepath.Dir(file)))
		}
	}
}

func (b *builder) setTexture(material int32, name string, find func(string) string) {
	file := find(name)
	if b.Materials[material].image = ""; b.noteImage(file) {
		b.Materials[material].image = file
	} else {
		b.warn("its texture %.100q is missing, or one of over %d, so a plain colour stands in", name, maxFiles)
	}
}

func (b *builder) noteImage(file string) (noted bool) {
	if file != "" && len(b.images) < maxFiles && !slices.Contains(b.images, file) {
		b.images = append(b.images, file)
	}
	return slices.Contains(b.images, file)
}

// locate finds a file that was named on another machine: with backslashes, in another
// letter case, or under folders that did not come along. It returns "" if there is none.
func locate(dir, name string) string {
	const deepest = 8
	parts := strings.Split(path.Clean(strings.ReplaceAll(strings.Trim(name, `"`), `\`, "/")), "/")
	for i := max(len(parts)-deepest, 0); i < len(parts); i++ {
		if file := descend(dir, parts[i:]...); file != "" {
			return file
		}
	}
	return descend(dir, "textures", parts[len(parts)-1])
}

func descend(at string, parts ...string) string {
	for _, part := range parts {
		if _, err := os.Stat(filepath.Join(at, part)); err != nil {
			entries, _ := os.ReadDir(at) // An unreadable folder has no match.
			i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(norm.NFC.String(e.Name()), norm.NFC.String(part)) })
			if i < 0 {
				return ""
			}
			part = entries[i].Name()
		}
		at = filepath.Join(at, part)
	}
	if info, err := os.Stat(at); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return at
}

func (b *builder) loadTextures() {
	textures := map[string]frame.Frame{"": {}}
	for i := range b.Materials {
		m := &b.Materials[i]
		if _, loaded := textures[m.image]; !loaded {
			picture, err := capture.ReadImage(m.image)
			if err != nil {
				b.warn("a plain colour stands in for the texture %v", err)
			}
			if max(picture.Width, picture.Height) > textureSide {
				picture = picture.Reduced(min(picture.Width, textureSide), min(picture.Height, textureSide))
			}
			textures[m.image] = picture
		}
		m.Texture = textures[m.image]
	}
}
