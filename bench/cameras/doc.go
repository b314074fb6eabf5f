// Package cameras measures one daemon with four cameras beside one with a single camera:
//
//	go test ./bench/cameras -run '^$' -bench . -benchtime 5x
package cameras
