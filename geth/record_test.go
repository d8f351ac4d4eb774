package main

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func checkSet(t *testing.T, name, folder, want string) {
	t.Helper()
	got, err := chooseSet(name, folder)
	check(t, err)
	wanted, err := loadSet(want)
	check(t, err)
	if len(got)+len(wanted) > 0 && !reflect.DeepEqual(got, wanted) {
		t.Errorf("--precompiles %q gave another set than %s", name, want)
	}
}

func checkRefused(t *testing.T, name, folder, words string) {
	t.Helper()
	if _, err := chooseSet(name, folder); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("--precompiles %q gave the error %v, want one with %q", name, err, words)
	}
}

func TestAChainKeepsItsPrecompilesAndPrices(t *testing.T) {
	partial, dearer := filepath.Join(t.TempDir(), "partial.toml"), filepath.Join(t.TempDir(), "dearer.toml")
	inUTF16, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+partialSet)))
	check(t, err)
	check(t, os.WriteFile(partial, inUTF16, 0o600))
	check(t, os.WriteFile(dearer, []byte(strings.Replace(partialSet, "3.333", "3.334", 1)), 0o600))
	for _, set := range []string{"all", "eip", "published", "none", partial} {
		folder := t.TempDir()
		checkSet(t, set, folder, set)
		check(t, os.Mkdir(filepath.Join(folder, "chaindata"), 0o700))
		checkRefused(t, dearer, folder, "other precompiles or prices")
		checkSet(t, set, folder, set)
		checkSet(t, "", folder, set)
	}
	checkSet(t, "eip", "", "minimal")
}

func TestAChainWithoutARecordNeedsItsSetNamedOnce(t *testing.T) {
	folder, former := t.TempDir(), "../precompiles/sets/former-eip.toml"
	check(t, os.Mkdir(filepath.Join(folder, "chaindata"), 0o700))
	checkRefused(t, "", folder, "does not record its precompiles")
	checkRefused(t, "eip", folder, "twelve addresses")
	checkSet(t, former, folder, former)
	checkSet(t, "", folder, former)
}

func TestARestartWithOtherPrecompilesIsRefused(t *testing.T) {
	folder := t.TempDir()
	t.Run("first start", func(t *testing.T) { startNode(t, "--datadir", folder, "--precompiles", "eip") })
	command := exec.CommandContext(t.Context(), os.Args[0], "--port", "0", "--datadir", folder, "--precompiles", "all")
	command.Env = append(os.Environ(), asNode+"=1")
	if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), "other precompiles") {
		t.Errorf("got %v and %s", err, output)
	}
	startNode(t, "--datadir", folder)
}
