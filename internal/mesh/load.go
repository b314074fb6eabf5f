package mesh

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

func parser(path string) func(*builder, []byte) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".obj":
		return (*builder).parseOBJ
	case ".stl":
		return (*builder).parseSTL
	case ".ply":
		return (*builder).parsePLY
	case ".3ds":
		return (*builder).parse3DS
	}
	return nil
}

// Is reports whether name is that of a mesh.
func Is(name string) bool { return parser(name) != nil }

// Load reads a mesh with its materials and textures. Errors start with path.
func Load(path string) (*Mesh, error) {
	b, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.loadTextures()
	return &b.Mesh, nil
}

// Images returns the paths of the pictures that a mesh's materials name. A mesh that cannot be read names none.
func Images(path string) []string {
	b, err := read(path)
	if err != nil {
		return nil
	}
	return b.images
}

func read(path string) (*builder, error) {
	parse := parser(path)
	if parse == nil {
		return nil, errors.New("not an .obj, .stl, .ply or .3ds file; export the part as one of those")
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	b, err := decode(parse, data)
	if errors.Is(err, errTooMany) {
		return nil, fmt.Errorf("%w; export it with a coarser tolerance", errTooMany)
	} else if err != nil {
		return nil, fmt.Errorf("%w; export it again", err)
	}
	b.findMaterials(path)
	return b, nil
}

func readFile(path string) (data []byte, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, errors.New("not a plain file; check the path")
	case info.Size() > MaxBytes:
		return nil, fmt.Errorf("it is over the limit of %d MB; export it with a coarser tolerance", MaxBytes>>20)
	default:
		data, err = os.ReadFile(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%w; check the path", pathErr.Err)
	}
	return data, err
}

func decode(parse func(*builder, []byte) error, data []byte) (*builder, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, errors.New("it is a Git LFS pointer, which `git lfs pull` replaces with the mesh")
	}
	b := &builder{Mesh: Mesh{Materials: []Material{{Colour: grey}}, Up: r3.Vec{Y: 1}}, materials: map[string]int32{}}
	if err := parse(b, data); err != nil {
		return nil, err
	}
	return b, b.normalise()
}
