// Package sets lends the built-in price sets to Go programs.
package sets

import "embed"

// Files holds NAME.toml for each set that has a file.
//
//go:embed *.toml
var Files embed.FS
