package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"extfield"
	"extfield/sets"
)

// The limits of the Rust reader.
const (
	maxSetBytes = 1 << 20
	maxTerm     = 1e12
)

var errOpcode = errors.New("it has the opcode MULFIELD, which go-ethereum lets no program add; use `extfield node`")

type precompiles = map[uint16]*extfield.Contract

// register adds the contracts to Osaka's table, and to its list of warm addresses. Both are global,
// so it must come before any block runs. The result takes them away again.
func register(contracts precompiles) (undo func()) {
	stock := len(vm.PrecompiledAddressesOsaka)
	for short, contract := range contracts {
		address := common.BytesToAddress([]byte{byte(short >> 8), byte(short)})
		vm.PrecompiledContractsOsaka[address] = contract
		vm.PrecompiledAddressesOsaka = append(vm.PrecompiledAddressesOsaka, address)
	}
	return func() {
		for _, address := range vm.PrecompiledAddressesOsaka[stock:] {
			delete(vm.PrecompiledContractsOsaka, address)
		}
		vm.PrecompiledAddressesOsaka = vm.PrecompiledAddressesOsaka[:stock]
	}
}

// loadSet returns the built-in set of this name, or else the one in the file at this path.
func loadSet(nameOrPath string) (precompiles, error) {
	var file io.ReadCloser
	var err error
	switch name := strings.ToLower(nameOrPath); name {
	case "none":
		return nil, nil
	case "eip", "minimal":
		return extfield.Draft(), nil
	case "mulfield":
		return nil, errOpcode
	case "all", "published":
		file, err = sets.Files.Open(name + ".toml")
	default:
		file, err = os.Open(nameOrPath)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give a TOML file or one of all, eip, minimal, published, none", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(asText(file), maxSetBytes+1))
	if err != nil {
		return nil, err
	}
	return parseSet(string(text))
}

// asText reads UTF-8, or UTF-16 after its byte order mark.
func asText(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func parseSet(text string) (precompiles, error) {
	if len(text) > maxSetBytes {
		return nil, fmt.Errorf("the set is larger than the limit of %d bytes", maxSetBytes)
	}
	var file struct {
		Version  int
		Mulfield bool
		Price    []priceTable
	}
	meta, err := toml.Decode(text, &file)
	switch {
	case err != nil:
		return nil, err
	case file.Version != 1:
		return nil, errors.New("the set must have `version = 1`")
	case file.Mulfield:
		return nil, errOpcode
	}
	// The decoder ignores letter case, and could so take two prices for one.
	unknown := meta.Undecoded()
	for _, key := range meta.Keys() {
		if key.String() != strings.ToLower(key.String()) {
			unknown = append(unknown, key)
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("unknown key %q", unknown[0])
	}
	prices := make([]extfield.Price, len(file.Price))
	for i, table := range file.Price {
		if prices[i], err = table.price(); err != nil {
			return nil, fmt.Errorf("[[price]] number %d: %w", i+1, err)
		}
	}
	return extfield.Priced(prices)
}

type priceTable struct {
	Operation             string
	Fields                []string
	Flags                 []uint32
	Base, Item, Row, Cell *float64
}

func (t priceTable) price() (extfield.Price, error) {
	price := extfield.Price{Operation: t.Operation, Fields: t.Fields, Flags: t.Flags}
	terms := [...]*float64{t.Base, t.Item, t.Row, t.Cell}
	if terms == [len(terms)]*float64{} {
		return price, errors.New("it has no price; write `base = 0` for a free operation")
	}
	for i, gas := range terms {
		if gas == nil {
			continue
		}
		milligas := math.Round(*gas * 1000)
		if *gas < 0 || *gas > maxTerm || milligas/1000 != *gas {
			return price, fmt.Errorf("%v is not gas from 0 to %g, with at most three decimals", *gas, maxTerm)
		}
		price.Gas[i] = uint64(milligas)
	}
	return price, nil
}
