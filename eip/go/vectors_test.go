package extfield

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var otherVectors = flag.String("all-vectors", "", "a folder written by `extfield vectors write --precompiles all`")

// The method set of go-ethereum's vm.PrecompiledContract.
var _ interface {
	RequiredGas(input []byte) uint64
	Run(input []byte) ([]byte, error)
	Name() string
} = (*Contract)(nil)

type vector struct {
	Input, Expected, ExpectedError, Name string
	Gas                                  uint64
}

func TestTheDraftsVectors(t *testing.T) {
	checkFolder(t, "../vectors", Contracts(), true)
}

// The operations outside the draft have no prices here, but their timings count.
func TestEveryTimedOperation(t *testing.T) {
	if *otherVectors == "" {
		t.Skip("no -all-vectors")
	}
	checkFolder(t, *otherVectors, allContracts(), false)
}

func checkFolder(t *testing.T, folder string, contracts map[uint16]*Contract, priced bool) {
	checked := 0
	for _, contract := range contracts {
		for _, prefix := range []string{"", "fail-", "worst-"} {
			text, err := os.ReadFile(filepath.Join(folder, prefix+strings.ToLower(contract.Name())+".json"))
			if prefix == "worst-" && os.IsNotExist(err) {
				continue
			}
			var vectors []vector
			if err == nil {
				err = json.Unmarshal(text, &vectors)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, v := range vectors {
				check(t, contract, v, priced)
			}
			checked++
		}
	}
	if files, _ := filepath.Glob(filepath.Join(folder, "*.json")); len(files) != checked || checked == 0 {
		t.Errorf("%s has %d files, and %d were checked", folder, len(files), checked)
	}
}

func check(t *testing.T, contract *Contract, v vector, priced bool) {
	input, err := hex.DecodeString(v.Input)
	if err != nil {
		t.Fatal(err)
	}
	gas := contract.RequiredGas(input)
	output, err := contract.Run(input)
	switch {
	case v.ExpectedError != "":
		if err == nil || err.Error() != v.ExpectedError {
			t.Errorf("%s: error %v, want %s", v.Name, err, v.ExpectedError)
		}
	case err != nil || hex.EncodeToString(output) != v.Expected:
		t.Errorf("%s: output %x and error %v, want %s", v.Name, output, err, v.Expected)
	case priced && gas != v.Gas:
		t.Errorf("%s: gas %d, want %d", v.Name, gas, v.Gas)
	}
}
