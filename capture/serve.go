//go:build opencv

package capture

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"time"

	"gocv.io/x/gocv"
	"golang.org/x/sys/unix"
)

const (
	// ffmpegOptions ask for RTSP over TCP, as a lost UDP packet smears the picture,
	// and skip measuring the frame rate, which queues up a second of frames.
	ffmpegOptions = "rtsp_transport;tcp|fpsprobesize;0"
	// ffmpegTimeout is so long that the parent always gives up first. That matters:
	// a read that times out returns an old frame as if it were new.
	ffmpegTimeout = 24 * time.Hour
)

var appsinkPattern = regexp.MustCompile(`!\s*appsink\b`)

// ServeIfChild must be the first call of main, and of TestMain, in a program that
// opens live sources. In the child process that reads such a source it never
// returns; in any other it does nothing.
func ServeIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	// A signal to the whole group or service is the parent's to act on.
	signal.Ignore(unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	if err := serve(os.NewFile(3, "camera socket"), 4); err != nil {
		fmt.Printf("%s%v\n", reasonMark, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve sends frames until the source fails, or returns nil at the end of a
// pipeline that has one. It frees nothing: closing a dead camera can hang.
func serve(socket *os.File, memory int) error {
	fromParent := bufio.NewReader(socket)
	var req request
	line, err := fromParent.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &req) != nil {
		return fmt.Errorf("%s is for the program's own use; unset it", childVariable)
	}
	free := make(chan struct{}, 1)
	go func() {
		for {
			free <- struct{}{}
			if _, err := fromParent.ReadByte(); err != nil {
				os.Exit(1) // The parent is gone, however it died.
			}
		}
	}()
	shared, err := unix.Mmap(memory, 0, sharedBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("cannot share memory: %w; check the limits on memory", err)
	}
	capture, err := connect(req)
	if err != nil {
		return err
	}
	finite := req.Kind == kindPipeline && capture.Get(gocv.VideoCaptureFrameCount) > 1
	notice := make([]byte, 0, noticeBytes)
	var guard shapeGuard
	// Frames are decoded straight into the two slots, by turns: one fills while the parent reads the other.
	mats := [2]gocv.Mat{gocv.NewMat(), gocv.NewMat()}
	for half, sent := 0, false; ; half, sent = 1-half, true {
		mat, slot := &mats[half], shared[half*slotBytes:][:slotBytes]
		switch err := guard.read(capture, mat); {
		case errors.Is(err, errReshaped):
			return fmt.Errorf("%w, and is being reconnected", err)
		case err != nil && finite && sent:
			return nil
		case err != nil:
			return err
		}
		taken := monotonic()
		if req.Kind == kindDevice {
			taken = driverTime(capture, taken)
		}
		f, err := view(mat)
		if err != nil {
			return err
		}
		if len(f.Pix) > len(slot) {
			return fmt.Errorf("frames of %dx%d are too large; ask for a smaller size", f.Width, f.Height)
		}
		if &f.Pix[0] != &slot[0] { // OpenCV takes memory of its own for a first frame, and at a new size.
			copy(slot, f.Pix)
			_ = mat.Close() // It cannot fail.
			if *mat, err = gocv.NewMatFromBytes(f.Height, f.Width, gocv.MatTypeCV8UC3, slot[:len(f.Pix)]); err != nil {
				return err
			}
		}
		<-free
		notice = notice[:0]
		for _, field := range [...]uint64{uint64(f.Width), uint64(f.Height), uint64(taken), uint64(half)} {
			notice = binary.NativeEndian.AppendUint64(notice, field)
		}
		if _, err := socket.Write(notice); err != nil {
			return err
		}
	}
}

func connect(req request) (*gocv.VideoCapture, error) {
	switch req.Kind {
	case kindDevice:
		return connectDevice(req.Target, req.Options)
	case kindPipeline:
		return opened(gocv.VideoCaptureFileWithAPI(withBGRSink(req.Target), gocv.VideoCaptureGstreamer))
	}
	const variable = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
	if os.Getenv(variable) == "" {
		_ = os.Setenv(variable, ffmpegOptions) // Cannot fail for a valid name.
	}
	setFFmpegLog(logWarnings) // The parent finds the cause of a failure there.
	timeout := gocv.VideoCaptureProperties(ffmpegTimeout.Milliseconds())
	capture, err := opened(gocv.VideoCaptureFileWithAPIParams(req.Target, gocv.VideoCaptureFFmpeg,
		[]gocv.VideoCaptureProperties{propOpenTimeoutMs, timeout, propReadTimeoutMs, timeout}))
	if err != nil {
		return nil, err
	}
	// It would be raced through and replayed for ever, counting each part many times.
	if strings.HasPrefix(req.Target, "http") && capture.Get(gocv.VideoCaptureFrameCount) > 1 {
		return nil, errors.New("this is a recording, not a live stream; download it and give the file")
	}
	return capture, nil
}

// opened hides GoCV's error, which quotes the password.
func opened(capture *gocv.VideoCapture, err error) (*gocv.VideoCapture, error) {
	if err != nil {
		return nil, errNotOpened
	}
	return capture, nil
}

// withBGRSink makes a pipeline end in BGR. OpenCV would hand over other formats
// unconverted; videoconvert costs nothing where there is nothing to do.
func withBGRSink(pipeline string) string {
	if !appsinkPattern.MatchString(pipeline) {
		pipeline += " ! appsink"
	}
	return appsinkPattern.ReplaceAllLiteralString(pipeline, "! videoconvert ! video/x-raw,format=BGR ! appsink")
}
