package main

import (
	"os"
	"os/exec"
	"testing"
)

// asNode makes the test binary a node. Precompiles are global, so each node needs a process.
const asNode = "EXTFIELD_GETH_AS_NODE"

func TestMain(m *testing.M) {
	if os.Getenv(asNode) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// rust is a command of the binary in $EXTFIELD, or of the one on the path.
func rust(arguments ...string) *exec.Cmd {
	program := os.Getenv("EXTFIELD")
	if program == "" {
		program = "extfield"
	}
	command := exec.Command(program, arguments...)
	command.Stderr = os.Stderr
	return command
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
