package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recordName is the price set that a data folder's chain was made with. It lies beside the chain.
const recordName = "precompiles.toml"

// chooseSet returns the precompiles for the chain in folder, which is empty for one in memory. A
// chain keeps those that it was made with, since others would change what its blocks did. name is
// the value of --precompiles, if there is one.
func chooseSet(name, folder string) (precompiles, error) {
	asked, err := loadSet(cmp.Or(name, "all"))
	if err != nil {
		return nil, fmt.Errorf("cannot use the precompile set %s: %w", name, err)
	}
	if folder == "" {
		return asked, nil
	}
	record := filepath.Join(folder, recordName)
	if isMissing(filepath.Join(folder, "chaindata")) {
		return asked, writeWhole(record, formatSet(asked))
	}
	if isMissing(record) {
		switch strings.ToLower(name) {
		case "":
			return nil, fmt.Errorf("the chain in %s does not record its precompiles; name them once "+
				"with --precompiles, which is `all` if it was made without that flag", folder)
		case "eip":
			return nil, fmt.Errorf("the chain in %s may be from when `eip` had twelve addresses; give "+
				"--precompiles precompiles/sets/former-eip.toml for those, or `minimal` for the five", folder)
		}
		return asked, writeWhole(record, formatSet(asked))
	}
	recorded, err := loadSet(record)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", record, err)
	}
	if name != "" && formatSet(asked) != formatSet(recorded) {
		return nil, fmt.Errorf("the chain was made with other precompiles or prices than %s, which %s "+
			"lists; leave out --precompiles to use those, or name another --datadir", name, record)
	}
	return recorded, nil
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// formatSet writes a set's file. Equal sets give equal text.
func formatSet(contracts precompiles) string {
	var text strings.Builder
	text.WriteString("version = 1\n")
	for _, address := range slices.Sorted(maps.Keys(contracts)) {
		for _, p := range contracts[address].Prices() {
			fmt.Fprintf(&text, "\n[[price]]\noperation = %q\nfields = %q\nflags = %d\n", p.Operation, p.Fields, p.Flags)
			for i, term := range []string{"base", "item", "row", "cell"} {
				if i == 0 || p.Gas[i] != 0 {
					fmt.Fprintf(&text, "%s = %d.%03d\n", term, p.Gas[i]/1000, p.Gas[i]%1000)
				}
			}
		}
	}
	return text.String()
}

// writeWhole leaves all of the text or none, even after a power cut: a part would read as a smaller set.
func writeWhole(path, text string) error {
	draft, err := os.Create(path + ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
