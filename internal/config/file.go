package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"

	"turnsight/capture"
	"turnsight/internal/publish"
)

const (
	// maxFileBytes holds thousands of programs.
	maxFileBytes = 1 << 20
	programsKey  = "programs"
)

// Complete fills in s from its config file, wherever the command line that
// parsed it was silent, and checks the whole.
func (s *Settings) Complete(parsed *kong.Context) error {
	if err := s.Read(parsed); err != nil {
		return err
	}
	if len(s.Cameras) > 1 {
		if err := checkRepeats(parsed); err != nil {
			return err
		}
	}
	return s.checkCameras()
}

// Read is Complete without the check that nothing is missing.
func (s *Settings) Read(parsed *kong.Context) error {
	defer s.splitSources()
	if s.Config == "" {
		return nil
	}
	f := file{path: s.Config, given: map[string]bool{}, refused: map[string]bool{}}
	f.flags = slices.DeleteFunc(slices.Clone(parsed.Selected().Flags), func(flag *kong.Flag) bool { return flag.Name == "config" })
	for _, step := range parsed.Path {
		if step.Flag != nil {
			f.given[step.Flag.Name] = true
		}
	}
	return f.fill(s)
}

// file reads YAML into flags, so that a value means the same in both places.
type file struct {
	path     string
	flags    []*kong.Flag
	given    map[string]bool // on the command line
	problems []error
	refused  map[string]bool
}

// section is what the top of the file, or a camera, holds besides flags.
type section struct{ programs, chosen, cameras *yaml.Node }

func (f *file) fill(s *Settings) error {
	root, err := f.parse()
	if err != nil {
		return fmt.Errorf("config %s: %w", f.path, err)
	}
	if top := f.section(root, false); top.cameras != nil {
		f.programs(s, section{programs: top.programs}) // for their mistakes, should no camera use them
		f.cameras(s, top.cameras, top)
	} else {
		f.programs(s, top)
	}
	return errors.Join(f.problems...)
}

// section applies a mapping's flags, and returns the rest.
func (f *file) section(mapping *yaml.Node, ofCamera bool) (rest section) {
	for key, value := range f.entries(mapping) {
		switch name := keyName(key); {
		case name == programsKey:
			rest.programs = value
		case name == camerasKey && !ofCamera:
			rest.cameras = value
		case ofCamera && slices.ContainsFunc(f.flags, func(flag *kong.Flag) bool { return flag.Name == name && ofDaemon(flag) }):
			f.refuse(key, "%s is the same for all cameras; move it to the top of the file", key.Value)
		default:
			if name == "program" {
				rest.chosen = value
			}
			f.set(f.flags, key, value, f.given)
		}
	}
	return rest
}

// programs reads the named programs, once the settings that they start from are known.
func (f *file) programs(s *Settings, from section) {
	s.Named = map[string]Program{}
	for name, settings := range f.entries(from.programs) {
		s.Named[name.Value] = f.program(s.Own, settings)
	}
	if _, ok := s.Named[s.Program]; !ok && s.Program != "" && from.chosen != nil && !f.given["program"] {
		f.refuse(from.chosen, "program: %q is not under %s", s.Program, programsKey)
	}
}

func (f *file) parse() (*yaml.Node, error) {
	in, err := os.Open(f.path)
	if err != nil {
		return nil, fmt.Errorf("%w; configs/ has examples to start from", errors.Unwrap(err))
	}
	defer func() { _ = in.Close() }()
	text, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("it is over %d bytes, so it is no config", maxFileBytes)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%w; write `key: value` lines in UTF-8, indented with spaces", err)
		case isEmpty(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document would be ignored; remove the ---", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// program reads a named program, which starts from the station's own settings.
func (f *file) program(p Program, settings *yaml.Node) Program {
	p.Model = "" // shared, so that a push to the station reaches it
	for key, value := range f.entries(settings) {
		f.set(kong.Must(&p, kong.NoDefaultHelp()).Model.Flags, key, value, nil)
	}
	return p
}

// entries yields the keys and values of a mapping, or none of an empty node.
func (f *file) entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || isEmpty(mapping) {
			return
		}
		if mapping.Kind != yaml.MappingNode {
			f.refuse(mapping, "expected `key: value` lines, with a space after each colon")
			return
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(mapping.Content, 2) {
			key := pair[0]
			switch line, again := lines[keyName(key)]; {
			case again:
				f.refuse(key, "%.60q is already set on line %d", key.Value, line)
			case key.Kind != yaml.ScalarNode || key.Value == "":
				f.refuse(key, "a key must be a name")
			case !yield(key, resolved(pair[1])):
				return
			}
			lines[keyName(key)] = key.Line
		}
	}
}

// set checks a key's value, and applies it unless the command line gave one.
func (f *file) set(flags []*kong.Flag, key, value *yaml.Node, given map[string]bool) {
	at := slices.IndexFunc(flags, func(flag *kong.Flag) bool { return flag.Name == keyName(key) })
	if at < 0 {
		var names []string
		for _, flag := range flags {
			names = append(names, flag.Name)
		}
		f.refuse(key, "unknown key %.60q; the keys here are %s", key.Value, strings.Join(names, ", "))
		return
	}
	flag := flags[at]
	target := reflect.New(flag.Target.Type()).Elem()
	for _, item := range items(flag, value) {
		if err := f.decode(flag, item, target); err != nil {
			f.refuse(item, "%s: %s", key.Value, strings.TrimPrefix(err.Error(), flag.ShortSummary()+": "))
			return
		}
	}
	if !given[flag.Name] {
		flag.Apply(target)
	}
}

// items returns one node for each time that the flag would be given. A region
// may be written as a list of its numbers.
func items(flag *kong.Flag, value *yaml.Node) []*yaml.Node {
	if value.Kind != yaml.SequenceNode || !flag.IsSlice() {
		return []*yaml.Node{value}
	}
	var all []*yaml.Node
	var numbers []string
	for _, item := range value.Content {
		switch item = resolved(item); {
		case flag.Name == "region" && item.Tag == "!!int":
			numbers = append(numbers, item.Value)
		case flag.Name == "region" && item.Kind == yaml.SequenceNode && !slices.ContainsFunc(item.Content, func(n *yaml.Node) bool { return n.Tag != "!!int" }):
			all = append(all, items(flag, item)...)
		default:
			all = append(all, item)
		}
	}
	if numbers != nil {
		all = append(all, &yaml.Node{Kind: yaml.ScalarNode, Line: value.Line, Value: strings.Join(numbers, ",")})
	}
	return all
}

func (f *file) decode(flag *kong.Flag, item *yaml.Node, target reflect.Value) error {
	text := item.Value
	switch {
	case item.Kind != yaml.ScalarNode:
		return errors.New("expected a single value")
	case isEmpty(item) || text == "":
		return errors.New("it has no value; give one, or remove the line")
	case flag.IsBool():
		return item.Decode(target.Addr().Interface()) // YAML has more words for true than flags have
	case flag.Enum != "" && !flag.EnumMap()[text]:
		return fmt.Errorf("%q is not one of %s", text, strings.Join(flag.EnumSlice(), ", "))
	case flag.Name == "broker":
		if err := (publish.Options{Broker: publish.Broker{URL: text}}).Check(); err != nil {
			return err
		}
	case flag.Tag.Type == "path" || (flag.Name == "source" && !capture.IsLive(text) && !strings.Contains(text, "://")):
		if !filepath.IsAbs(text) && !strings.HasPrefix(text, "~/") {
			text = filepath.Join(filepath.Dir(f.path), text)
		}
		text = kong.ExpandPath(text)
	}
	return flag.Parse(kong.ScanAsType(kong.FlagValueToken, text), target)
}

// refuse notes a mistake once, however many cameras inherit it.
func (f *file) refuse(at *yaml.Node, format string, args ...any) {
	if problem := fmt.Sprintf("%s: line %d: %s", f.path, at.Line, fmt.Sprintf(format, args...)); !f.refused[problem] {
		f.refused[problem], f.problems = true, append(f.problems, errors.New(problem))
	}
}

// keyName returns the flag that a key stands for, however it is capitalised or joined.
func keyName(key *yaml.Node) string { return strings.ReplaceAll(strings.ToLower(key.Value), "_", "-") }

func isEmpty(n *yaml.Node) bool { return n.Tag == "!!null" }

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
