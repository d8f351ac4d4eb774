package main

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/core/rawdb"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/tests"

	"extfield"
)

var (
	inputs = flag.Int("inputs", 4000, "how many random inputs each set gets")
	seed   = flag.Int("seed", 1, "the seed of the random inputs")
)

// It serves some fields and flags only, at prices that are no eighths.
const partialSet = `version = 1
[[price]]
operation = "mat-vec"
fields = ["qm31", "BabyBear"]
flags = [1, 2]
base = 0.001
cell = 3.333
[[price]]
operation = "LIN_PROD"
item = 7
[[price]]
operation = "LIN_PROD"
fields = ["ghash"]
item = 9
`

func TestRandomInputsFareAsInRust(t *testing.T) {
	partial := filepath.Join(t.TempDir(), "partial.toml")
	check(t, os.WriteFile(partial, []byte(partialSet), 0o600))
	for _, set := range []string{"all", "eip", "published", partial} {
		t.Run(filepath.Base(set), func(t *testing.T) { compareWithRust(t, set) })
	}
}

func compareWithRust(t *testing.T, set string) {
	contracts, err := loadSet(set)
	check(t, err)
	byName, unused := map[string]*extfield.Contract{}, map[string]bool{}
	for _, contract := range contracts {
		byName[contract.Name()], unused[contract.Name()] = contract, true
	}
	command := rust("vectors", "random", "--precompiles", set, "--seed", fmt.Sprint(*seed), "--count", fmt.Sprint(*inputs))
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	defer output.Close()
	vectors := json.NewDecoder(output)
	_, err = vectors.Token()
	check(t, err)
	valid, invalid := 0, 0
	for vectors.More() {
		var v struct {
			Name, Input, Expected, ExpectedError string
			Gas                                  uint64
		}
		check(t, vectors.Decode(&v))
		name, _, _ := strings.Cut(v.Name, " ")
		if byName[name] == nil {
			t.Fatalf("Go has no %s", name)
		}
		delete(unused, name)
		input, err := hex.DecodeString(v.Input)
		check(t, err)
		gas := byName[name].RequiredGas(input)
		result, err := byName[name].Run(input)
		// A failure burns all gas, and its cause is not normative.
		if v.ExpectedError != "" {
			invalid++
			if err == nil {
				t.Fatalf("%s: Go accepts what Rust refuses: %s", v.Name, v.ExpectedError)
			}
		} else if valid++; err != nil || gas != v.Gas || hex.EncodeToString(result) != v.Expected {
			t.Fatalf("%s: got %x for %d gas (%v), want %s for %d", v.Name, result, gas, err, v.Expected, v.Gas)
		}
	}
	check(t, command.Wait())
	if valid+invalid != *inputs || min(valid, invalid) < *inputs/10 || len(unused) > 0 {
		t.Errorf("too little was tried: never called %v", unused)
	}
	t.Logf("%d valid and %d invalid inputs agree", valid, invalid)
}

func TestStateTestsPassOnlyWithThePrecompiles(t *testing.T) {
	folder := t.TempDir()
	check(t, rust("vectors", "state-tests", "--out", folder).Run())
	files, err := filepath.Glob(filepath.Join(folder, "*.json"))
	check(t, err)
	if len(files) != len(extfield.Draft()) {
		t.Fatalf("got the files %v", files)
	}
	total := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		var fixtures map[string]tests.StateTest
		check(t, json.Unmarshal(text, &fixtures))
		for name, fixture := range fixtures {
			run := func(subtest tests.StateSubtest) error {
				return fixture.Run(subtest, vm.Config{}, false, rawdb.HashScheme, func(error, *tests.StateTestState) {})
			}
			undo := register(extfield.Draft())
			for _, subtest := range fixture.Subtests() {
				total++
				if err := run(subtest); err != nil {
					t.Errorf("%s, %v: %v", name, subtest, err)
				}
			}
			undo()
			if !slices.ContainsFunc(fixture.Subtests(), func(s tests.StateSubtest) bool { return s.Fork == "Osaka" && run(s) != nil }) {
				t.Errorf("%s passes on a stock client", name)
			}
		}
	}
	t.Logf("%d state tests ran", total)
}

func TestABadSetIsRefusedByItsCause(t *testing.T) {
	const head = "version = 1\n[[price]]\n"
	for text, cause := range map[string]string{
		"version = 1\nmulfield = true":                                            "the opcode MULFIELD",
		head + "operation = 'MAT_VEC'\nbase = 1\nfields = ['ghash']\nflags = [1]": "no flags 1",
		"version = 2":                                                   "version = 1",
		head + "operation = 'MUL'":                                      "no price",
		head + "operation = 'POW'\nbase = 1":                            "unknown operation",
		head + "operation = 'MUL'\nbass = 1":                            "unknown key",
		head + "operation = 'MUL'\nBase = 1":                            "unknown key",
		head + "operation = 'MUL'\nbase = nan":                          "three decimals",
		head + "operation = 'MUL'\nbase = -1":                           "three decimals",
		head + "operation = 'MUL'\nbase = 0.0001":                       "three decimals",
		head + "operation = 'MUL'\nrow = 1":                             "no rows",
		head + "operation = 'MUL'\nbase = 1\nfields = ['qm31']":         "no field",
		head + "operation = 'MAC'\nbase = 1\nflags = [4]":               "no flags 4",
		head + "operation = 'MAC'\nbase = 1\nfields = ['qm31', 'QM31']": "already has a price",
	} {
		if _, err := parseSet(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}
