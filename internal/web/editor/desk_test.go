package editor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnsight/internal/mesh/meshtest"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/web"
	"turnsight/learn/folder"
)

var rig = synth.Rig{Width: 128, Height: 112, Radius: 40, Tilt: 45, Backdrop: synth.Studio()}

// desk is a folder of views, and its editor on loopback.
type desk struct {
	*testing.T
	dir, url string
	editor   *Editor
}

func newDesk(t *testing.T, options Options) *desk {
	d := &desk{T: t, dir: filepath.Join(t.TempDir(), "views")}
	d.check(os.Mkdir(d.dir, 0o777))
	server, err := web.Listen("127.0.0.1:0", "")
	d.check(err)
	d.url, d.editor = server.URL(), New(d.dir, options)
	server.Serve(d.editor, nil, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { server.Close(); d.editor.Close() })
	return d
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(name, content string) { meshtest.Write(d, d.dir, name, content) }

// photograph writes n views of a part into a folder, as 0.png and onward.
func (d *desk) photograph(folder string, part synth.Solid, n, firstTurn int) {
	for i := range n {
		picture := rig.Scene().Frame(i, part.Sprite(rig.Pose(float64(firstTurn+360*i/n))))
		d.check(synth.WritePNG(filepath.Join(d.dir, folder, fmt.Sprint(i, ".png")), picture))
	}
}

// film writes a video that every build reads, with one turn of the table for all the frames.
func (d *desk) film(name string, frames ...synth.Solid) {
	video := fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F25:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n", rig.Width, rig.Height)
	scene := rig.Scene()
	for i, part := range frames {
		var luma, blue, red []byte
		picture := scene.Frame(i, part.Sprite(rig.Pose(float64(360*i/len(frames)))))
		for at := range rig.Width * rig.Height {
			x, y := at%rig.Width, at/rig.Width
			l, b, r := color.RGBToYCbCr(picture.At(x, y)[2], picture.At(x, y)[1], picture.At(x, y)[0])
			if luma = append(luma, l); x%2+y%2 == 0 {
				blue, red = append(blue, b), append(red, r)
			}
		}
		video = append(video, bytes.Join([][]byte{[]byte("FRAME\n"), luma, blue, red}, nil)...)
	}
	d.write(name, string(video))
}

// pictures returns every file but the edits, with its content and its time.
func (d *desk) pictures() map[string]string {
	files := map[string]string{}
	d.check(filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != folder.EditsFile {
			var content []byte
			content, err = os.ReadFile(path)
			files[path] = fmt.Sprint(versionOf(path), string(content))
		}
		return err
	}))
	return files
}

// ask sends "METHOD PATH BODY", and fails unless the answer has the status and each of texts.
func (d *desk) ask(request string, status int, texts ...string) []byte {
	d.Helper()
	parts := append(strings.SplitN(request, " ", 3), "")
	r, err := http.NewRequestWithContext(d.Context(), parts[0], d.url+parts[1], strings.NewReader(parts[2]))
	d.check(err)
	response, err := http.DefaultClient.Do(r)
	d.check(err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	d.check(err)
	for _, text := range append(texts, "") {
		if response.StatusCode != status || !bytes.Contains(body, []byte(text)) {
			d.Fatalf("%s gives %d %.900s, want %d and %q", request, response.StatusCode, body, status, text)
		}
	}
	return body
}

func get[T any](d *desk, path string) (value T) {
	d.Helper()
	d.check(json.Unmarshal(d.ask("GET "+path, http.StatusOK), &value))
	return value
}

// finish waits for the end of a job.
func (d *desk) finish(kind string) {
	d.Helper()
	testkit.Eventually(d, "the end of the job", func() bool { return get[job](d, "api/"+kind).Phase != "running" })
}
