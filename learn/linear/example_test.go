package linear_test

import (
	"fmt"

	"turnsight/internal/simd"
	"turnsight/learn/linear"
)

func ExampleWhitener() {
	covariance, whiten := simd.NewMatrix(2, 2), simd.NewMatrix(2, 2)
	covariance.Row(0)[0], covariance.Row(1)[1] = 4, 16
	err := linear.Whitener(whiten, covariance)
	fmt.Println(whiten.Row(0)[0], whiten.Row(1)[1], err)
	// Output: 0.5 0.25 <nil>
}
