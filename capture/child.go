//go:build opencv

package capture

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"turnsight/frame"
)

// A call into OpenCV cannot be cancelled and may abort, so live sources are read
// by a child process. The two talk over a socket, the child's descriptor 3:
//
//	parent: the request, as JSON
//	child:  a notice, once a frame lies in the shared memory of descriptor 4
//	parent: one byte, once it has copied the frame; and so on
//
// A child that fails prints the reason and exits.
const (
	childVariable = "TURNSIGHT_CAPTURE_CHILD"

	// The shared memory has two slots, each for a frame of 64 megapixels. Only the pages in use take memory.
	slotBytes   = 64_000_000 * frame.Channels
	sharedBytes = 2 * slotBytes
	// noticeBytes holds a frame's width, height, monotonic time and slot, as uint64s.
	noticeBytes = 32
)

// connector returns how a build with OpenCV reaches a live source: through a child.
func connector(kind, string) (connectFunc, error) {
	if os.Getenv(childVariable) != "" {
		return nil, errors.New("capture: main must call ServeIfChild first")
	}
	return func(ctx context.Context, req request) (feed, error) {
		child, err := startChild(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("cannot start the camera's process: %w; check the limits on memory and processes", err)
		}
		return child, nil
	}, nil
}

// child is the parent's side of one child process.
type child struct {
	kind   kind
	socket *os.File
	shared []byte
	output *output
	kill   context.CancelFunc
	notice [noticeBytes]byte
	exited chan struct{}
	// exit may be read once exited is closed.
	exit error
}

func startChild(ctx context.Context, req request) (_ *child, err error) {
	c := &child{kind: req.Kind, exited: make(chan struct{})}
	ctx, c.kill = context.WithCancel(ctx)
	var socket, memory, log *os.File // The child's ends.
	defer func() {
		_, _, _ = socket.Close(), memory.Close(), log.Close()
		if err != nil {
			close(c.exited)
			c.close()
		}
	}()
	if memory, c.shared, err = newSharedMemory(); err != nil {
		return nil, err
	}
	if log, c.output, err = newOutput(); err != nil {
		return nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	c.socket, socket = os.NewFile(uintptr(ends[0]), "camera socket"), os.NewFile(uintptr(ends[1]), "camera socket")
	context.AfterFunc(ctx, func() { _ = c.socket.Close() })

	// This name stays good when an upgrade replaces the program's file.
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Args = []string{"turnsight-camera"}
	// GStreamer reports a fault in a pipeline's text only in its debugging log.
	cmd.Env = append(os.Environ(), childVariable+"=1", "GST_DEBUG=GST_PIPELINE:1")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{socket, memory}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.exited)
		c.exit = cmd.Wait()
	}()
	// If the child is gone already, next will say why.
	_ = json.NewEncoder(c.socket).Encode(req)
	return c, nil
}

func newSharedMemory() (*os.File, []byte, error) {
	fd, err := unix.MemfdCreate("turnsight-frame", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), "shared frame")
	if err := file.Truncate(sharedBytes); err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	shared, err := unix.Mmap(fd, 0, sharedBytes, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, shared, nil
}

// next copies the child's next frame into spare's memory. After errSilent it may be called again.
func (c *child) next(spare []byte, patience time.Duration) (frame.Frame, error) {
	_ = c.socket.SetReadDeadline(time.Now().Add(patience)) // The read fails if this does.
	_, err := io.ReadFull(c.socket, c.notice[:])
	c.output.collect()
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return frame.Frame{}, c.output.explain(errSilent, silentRemedy)
	case err != nil:
		return frame.Frame{}, c.whyEnded()
	}
	c.output.forget()
	field := func(i int) uint64 { return binary.NativeEndian.Uint64(c.notice[8*i:]) }
	f := frame.Frame{Width: int(field(0)), Height: int(field(1))}
	age := monotonic() - time.Duration(field(2))
	f.Time = time.Now().Add(-age)
	f.Pix = append(spare[:0], c.shared[field(3)*slotBytes:][:f.Width*f.Height*frame.Channels]...)
	_, _ = c.socket.Write(c.notice[:1]) // If the child is gone, the next call will say why.
	return f, nil
}

func (c *child) whyEnded() error {
	if !reaped(c.exited) {
		return c.output.explain(errSilent, silentRemedy)
	}
	if c.exit == nil {
		return io.EOF
	}
	c.output.collect()
	if err := c.output.reason(c.kind); err != nil {
		return err
	}
	return fmt.Errorf("the camera's process died (%w) and is started again; if this goes on, try another format or size", c.exit)
}

func (c *child) close() {
	c.kill()
	reaped(c.exited)
	_ = unix.Munmap(c.shared)
	if c.output != nil {
		c.output.close()
	}
}

// monotonic reads the clock that both processes and V4L2 share, and that never jumps.
func monotonic() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Cannot fail for this clock.
	return time.Duration(now.Nano())
}
