package extfield

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var allVectors = flag.String("all-vectors", "", "a folder written by `extfield vectors write --precompiles all`")

// The method set of go-ethereum's vm.PrecompiledContract.
var _ interface {
	RequiredGas(input []byte) uint64
	Run(input []byte) ([]byte, error)
	Name() string
} = (*Contract)(nil)

type vector struct {
	Name, Input, Expected, ExpectedError string
	Gas                                  uint64
}

func TestTheDraftsVectors(t *testing.T) {
	checkFolder(t, "../vectors", Draft(), true)
}

// The operations outside the draft have no prices here, but their timings count.
func TestEveryTimedOperation(t *testing.T) {
	if *allVectors == "" {
		t.Skip("no -all-vectors")
	}
	checkFolder(t, *allVectors, allContracts(), false)
}

// checkFolder runs every JSON file of dir. Each must belong to a contract, and each contract must have
// successes and failures.
func checkFolder(t *testing.T, dir string, contracts map[uint16]*Contract, priced bool) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	unchecked := map[string]bool{}
	for _, path := range paths {
		unchecked[filepath.Base(path)] = true
	}
	for _, c := range contracts {
		for _, prefix := range []string{"", "fail-", "worst-"} {
			file := prefix + strings.ToLower(c.Name()) + ".json"
			if prefix == "worst-" && !unchecked[file] {
				continue
			}
			delete(unchecked, file)
			t.Run(file, func(t *testing.T) {
				for _, v := range readVectors(t, filepath.Join(dir, file)) {
					t.Run(v.Name, func(t *testing.T) { checkVector(t, c, v, prefix == "fail-", priced) })
				}
			})
		}
	}
	for file := range unchecked {
		t.Errorf("%s belongs to no precompile", file)
	}
}

func readVectors(t *testing.T, path string) (vectors []vector) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &vectors); err != nil {
		t.Fatal(err)
	}
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	return vectors
}

func checkVector(t *testing.T, c *Contract, v vector, fails, priced bool) {
	input, err := hex.DecodeString(v.Input)
	if err != nil {
		t.Fatal(err)
	}
	original := append([]byte(nil), input...)
	gas := c.RequiredGas(input)
	out, err := c.Run(input)
	if !bytes.Equal(input, original) {
		t.Error("the call changed its input")
	}
	if fails {
		if err == nil || err.Error() != v.ExpectedError || out != nil {
			t.Errorf("got %x and error %v, want error %q", out, err, v.ExpectedError)
		}
		return
	}
	if got := hex.EncodeToString(out); err != nil || got != v.Expected {
		t.Errorf("got %s and error %v, want %s", got, err, v.Expected)
	}
	if priced && gas != v.Gas {
		t.Errorf("got %d gas, want %d", gas, v.Gas)
	}
}

// allContracts returns every precompile by address, free of charge.
func allContracts() map[uint16]*Contract {
	var prices []Price
	for _, row := range addressRows {
		if k := row.address >> 8; k == withHeader || k == 4 { // each operation once
			prices = append(prices, Price{Operation: row.op.name})
		}
		for _, f := range binaryRows {
			if row.op.runBinary != nil {
				prices = append(prices, Price{Operation: row.op.name, Fields: []string{f.name}})
			}
		}
	}
	contracts, err := Priced(prices)
	if err != nil {
		panic(err)
	}
	return contracts
}

func TestTheDraftHasItsAddressesAndNoOthers(t *testing.T) {
	draft := Draft()
	for _, row := range addressRows {
		if (draft[row.address] != nil) != row.inDraft {
			t.Errorf("%#04x: in the draft is %v, and Draft disagrees", row.address, row.inDraft)
		}
	}
}
