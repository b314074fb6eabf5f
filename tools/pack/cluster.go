package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"turnsight/capture"
	"turnsight/internal/mesh"
	"turnsight/learn"
	"turnsight/learn/folder"
)

type clusterCmd struct {
	Objects string   `arg:"" help:"A folder that holds a folder of pictures, or a video, for each object."`
	Output  string   `short:"o" placeholder:"DIR" help:"A new folder, to get a copy of the pictures as GROUP/OBJECT, ready to be named and built."`
	Groups  int      `placeholder:"N" help:"The number of groups (default: found from the objects)."`
	Ignore  []string `enum:"size,colour" placeholder:"size,colour" help:"Cues that do not tell your classes apart."`
	JSON    bool     `help:"Print JSON."`
}

func (c *clusterCmd) Validate() error {
	if c.Groups < 0 {
		return errors.New("--groups cannot be negative; leave it out to have the number found")
	}
	return nil
}

type group struct {
	Name    string   `json:"name"`
	Objects []member `json:"objects"`
}

type member struct {
	// Name is that of the copy, and Source is the folder or file that it is of.
	Name   string `json:"name"`
	Source string `json:"source"`
	files  []string
}

func (c *clusterCmd) Run(ctx context.Context) error {
	console := new(console)
	options := console.options()
	options.Ignore = c.Ignore
	objects, err := folder.ScanUntaught(c.Objects, options.Notice)
	if err != nil {
		return fmt.Errorf("%w\n(to be grouped, each object needs a folder or a video of its own)", err)
	}
	if err := c.checkOutput(); err != nil {
		return err
	}
	found, err := learn.Cluster(ctx, objects, c.Groups, options)
	console.clear()
	if err != nil {
		return err
	}
	groups := c.name(found)
	if c.Output != "" {
		if err := writeGroups(ctx, filepath.Clean(c.Output), groups); err != nil {
			return err
		}
		if slices.ContainsFunc(objects, func(o folder.Object) bool { return mesh.Is(o.Files[0]) }) {
			options.Notice("meshes were copied without their materials and textures; put those beside them if colour matters")
		}
	}
	if c.JSON {
		return printJSON(map[string][]group{"groups": groups})
	}
	var rows []string
	for _, g := range groups {
		var names []string
		for _, m := range g.Objects {
			names = append(names, m.Name)
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%s", g.Name, len(names), strings.Join(names, ", ")))
	}
	return printColumns(rows)
}

// checkOutput refuses a folder that holds anything, or whose copies would be taken for more objects.
func (c *clusterCmd) checkOutput() error {
	if c.Output == "" {
		return nil
	}
	if entries, err := os.ReadDir(c.Output); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in the way, and nothing is overwritten; give -o a new folder", c.Output)
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(filepath.Clean(c.Output)))
	if err != nil {
		return fmt.Errorf("%s: no such folder to write into; make it, or change -o", filepath.Dir(filepath.Clean(c.Output)))
	}
	source, sourceErr := os.Stat(c.Objects)
	for below := fs.FileInfo(nil); sourceErr == nil; parent += string(filepath.Separator) + ".." {
		info, err := os.Stat(parent)
		if err != nil || os.SameFile(info, below) {
			break
		}
		if below = info; os.SameFile(info, source) {
			return fmt.Errorf("%s is inside %s; give -o a folder beside it", c.Output, c.Objects)
		}
	}
	return sourceErr
}

// name numbers the groups, and gives each object a name of its own, also where letter case does not count.
func (c *clusterCmd) name(found [][]folder.Object) (groups []group) {
	taken := map[string]bool{}
	for i, objects := range found {
		g := group{Name: fmt.Sprintf("group-%0*d", len(strconv.Itoa(len(found))), i+1)}
		for _, object := range objects {
			m, extension := member{Source: object.Files[0], files: object.Files}, filepath.Ext(object.Files[0])
			if capture.IsImage(m.Source) && object.Source != object.NameOf(m.Source) {
				m.Source, extension = filepath.Dir(m.Source), ""
			}
			path, _ := filepath.Rel(c.Objects, m.Source) // Scan made the one from the other.
			stem := strings.ReplaceAll(strings.TrimSuffix(path, extension), string(filepath.Separator), "-")
			name := stem
			for n := 2; taken[strings.ToLower(name)]; n++ {
				name = fmt.Sprintf("%s-%d", stem, n)
			}
			m.Name, taken[strings.ToLower(name)] = name+extension, true
			g.Objects = append(g.Objects, m)
		}
		groups = append(groups, g)
	}
	return groups
}

// writeGroups makes dir whole or not at all. It copies, as a link would let an edit or a move reach the originals.
func writeGroups(ctx context.Context, dir string, groups []group) (err error) {
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".cluster-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	draft := filepath.Join(scratch, "groups")
	for _, g := range groups {
		for _, m := range g.Objects {
			for _, file := range m.files {
				target := filepath.Join(draft, g.Name, m.Name)
				if file != m.Source {
					target = filepath.Join(target, filepath.Base(file))
				}
				if err := errors.Join(ctx.Err(), copyFile(target, file)); err != nil {
					return err
				}
			}
		}
	}
	// Unlike os.Rename, this takes the place of an empty folder, and of nothing else.
	if err := syscall.Rename(draft, dir); err != nil {
		return fmt.Errorf("%s: %w; give -o a new folder", dir, err)
	}
	return nil
}

func copyFile(to, from string) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
