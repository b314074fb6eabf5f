package disk_test

import (
	"fmt"

	"turnsight/internal/disk"
)

func ExampleText() {
	for _, saved := range []string{"é1", "\ufeffé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		fmt.Printf("%q\n", disk.Text([]byte(saved)))
	}
	// Output:
	// "é1"
	// "é1"
	// "é1"
	// "é1"
}
