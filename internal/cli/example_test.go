package cli_test

import (
	"context"
	"fmt"

	"turnsight/internal/cli"
)

type greetCmd struct {
	Name string `arg:"" help:"Whom to greet."`
}

func (c *greetCmd) Run(context.Context) error {
	_, err := fmt.Println("Hello,", c.Name)
	return err
}

func ExampleMain() {
	cli.Main("greet", "Greets someone.", new(greetCmd))
}
