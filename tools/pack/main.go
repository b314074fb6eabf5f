// Command pack learns objects from a folder of views and packs them into a model.
package main

import "turnsight/internal/cli"

func main() {
	var commands struct {
		Build   buildCmd   `cmd:"" help:"Make a model from a folder of views, or from a database."`
		Learn   learnCmd   `cmd:"" help:"Make the mixture database, as JSON, from a folder of views."`
		Add     addCmd     `cmd:"" help:"Teach a model more views. The old pictures are not needed."`
		Remove  removeCmd  `cmd:"" help:"Take a class out of a model."`
		Inspect inspectCmd `cmd:"" help:"Show what is in a model."`
		Eval    evalCmd    `cmd:"" help:"Score a model on a folder of views, or cross-validate the folder."`
		Cluster clusterCmd `cmd:"" help:"Group unlabelled objects, and write folders ready to be named."`
		Serve   serveCmd   `cmd:"" help:"Look through a folder of views in a browser, correct its classes, and build."`
		Render  renderCmd  `cmd:"" help:"Draw turntable views of an OBJ, STL, PLY or 3DS mesh."`
		Keygen  keygenCmd  `cmd:"" help:"Make the key pair with which models are signed."`
		Push    pushCmd    `cmd:"" help:"Sign a model and install it on a running station."`
	}
	cli.Main("pack", "Turnsight's teacher: learns objects from a few views of each.", &commands)
}
