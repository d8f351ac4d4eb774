// Package extfield is a second implementation of the precompiles in EIP-draft.md. It uses only the
// standard library, and a Contract has the method set of go-ethereum's vm.PrecompiledContract.
package extfield

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	wordSize   = 32
	headerSize = 8

	maxN         = 1024
	maxM         = 1024
	maxCells     = 65536
	maxVariables = 10
	maxFactors   = 64
)

// The reasons for which a call fails. Each burns the gas that was passed.
var (
	ErrLength       = errors.New("invalid input length")
	ErrField        = errors.New("unsupported field")
	ErrFlags        = errors.New("unsupported flags")
	ErrSize         = errors.New("size out of range")
	ErrNonCanonical = errors.New("non-canonical operand")
	ErrZeroInverse  = errors.New("zero has no inverse")
)

// layout is what an operation's input holds after its header.
type layout struct {
	valid  bool // whether the flags are
	minN   int
	maxN   int
	addend int  // bytes before the items
	item   int  // bytes of an item
	entry  int  // bytes of a matrix entry; 0 if there is no matrix
	point  int  // bytes of a point; 0 if there are no points
	cube   bool // whether the width is 2^n
	single bool // whether all items give one result
}

// operation is a row of the draft's table.
type operation struct {
	name string
	// address takes the degree as its high byte, unless the operation has a header.
	address uint16
	layout  func(flags uint32, degree int) layout
	run     func(c call, output []byte) error
}

func (op *operation) hasHeader() bool { return op.address > 0xff }

// call is an input whose length and header are valid.
type call struct {
	f                   *field
	flags               uint32
	n, m, width         int
	results             int
	addend, items, rows []byte
}

// Contract is one precompile.
type Contract struct {
	op     *operation
	f      *field // nil if a header names the field
	prices [9][4]price
}

// price holds the base, item, row and cell terms, in eighths of a gas.
type price [4]uint64

// priceRow prices an operation for some flags, in the fields of one degree.
type priceRow struct {
	operation string
	flags     []uint32
	degree    int
	terms     price
}

// Contracts returns the precompiles of the draft by address.
func Contracts() map[uint16]*Contract {
	priced := map[string]bool{}
	for _, row := range priceRows {
		priced[row.operation] = true
	}
	contracts := allContracts()
	for address, contract := range contracts {
		if !priced[contract.op.name] {
			delete(contracts, address)
		}
	}
	return contracts
}

// allContracts also has the operations that the draft leaves out, so that they can be timed.
func allContracts() map[uint16]*Contract {
	contracts := map[uint16]*Contract{}
	for _, op := range operations {
		var prices [9][4]price
		for _, row := range priceRows {
			for _, flags := range row.flags {
				if row.operation == op.name {
					prices[row.degree][flags] = row.terms
				}
			}
		}
		if op.hasHeader() {
			contracts[op.address] = &Contract{op, nil, prices}
			continue
		}
		for _, degree := range []uint16{4, 5, 8} {
			contracts[degree<<8|op.address] = &Contract{op, fields[degree], prices}
		}
	}
	return contracts
}

// Name returns the precompile's name, such as EXT5_MUL or EXTFIELD_MAC.
func (c *Contract) Name() string {
	if c.f == nil {
		return "EXTFIELD_" + c.op.name
	}
	return fmt.Sprintf("EXT%d_%s", c.f.degree, c.op.name)
}

// RequiredGas returns the price of a call. A malformed call has none, and Run refuses it.
func (c *Contract) RequiredGas(input []byte) uint64 {
	var parsed call
	if c.parse(input, &parsed) != nil {
		return 0
	}
	terms := &c.prices[parsed.f.degree][parsed.flags]
	w, m := uint64(parsed.width), uint64(parsed.m)
	return (terms[0] + terms[1]*w + terms[2]*m + terms[3]*w*m + 7) / 8
}

// Run computes the output.
func (c *Contract) Run(input []byte) ([]byte, error) {
	var parsed call
	if err := c.parse(input, &parsed); err != nil {
		return nil, err
	}
	output := make([]byte, parsed.results*wordSize)
	if err := c.op.run(parsed, output); err != nil {
		return nil, err
	}
	return output, nil
}

func (c *Contract) parse(input []byte, parsed *call) error {
	if c.f != nil {
		l := c.op.layout(0, c.f.degree)
		n := len(input) / l.item
		if n*l.item != len(input) || n < l.minN || n > l.maxN {
			return ErrLength
		}
		parsed.f, parsed.n, parsed.width, parsed.results, parsed.items = c.f, n, n, n, input
		return nil
	}

	if len(input) < headerSize {
		return ErrLength
	}
	f := fields[binary.BigEndian.Uint16(input)]
	if f == nil {
		return ErrField
	}
	n, flags := int(binary.BigEndian.Uint16(input[2:])), binary.BigEndian.Uint32(input[4:])
	l := c.op.layout(flags, f.degree)
	if !l.valid {
		return ErrFlags
	}
	if n < l.minN || n > l.maxN {
		return ErrSize
	}
	body, fixed := input[headerSize:], l.addend+n*l.item
	if len(body) < fixed {
		return ErrLength
	}
	parsed.f, parsed.flags, parsed.n, parsed.width, parsed.results = f, flags, n, n, n
	parsed.addend, parsed.items, parsed.rows = body[:l.addend], body[l.addend:fixed], body[fixed:]
	if l.cube {
		parsed.width = 1 << n
	}
	if l.single {
		parsed.results = 1
	}
	row := l.point + l.entry*parsed.width
	if row > 0 {
		parsed.m = len(parsed.rows) / row
		parsed.results = parsed.m
	}
	if parsed.m*row != len(parsed.rows) {
		return ErrLength
	}
	if parsed.m > maxM || parsed.m*parsed.width > maxCells {
		return ErrSize
	}
	return nil
}
