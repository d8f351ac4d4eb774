// Package extfield implements the precompiles for small-field extension arithmetic, with the
// method set of go-ethereum's PrecompiledContract.
package extfield

import "fmt"

// Contract is one precompile. It is safe for concurrent use.
type Contract struct {
	name   string
	op     *operation
	field  *field                  // nil if the header names it
	prices [maxDegree + 1][4]price // by degree and flags
}

// price holds the terms of the gas formula, in eighths of a gas.
type price struct{ base, item, row, cell uint64 }

type priceRow struct {
	operation string
	flags     []uint32
	degree    int
	price     price
}

type addressRow struct {
	address uint16
	op      *operation
	inDraft bool
}

// withHeader is the high byte of an address whose input names the field. Any other high byte is a
// degree, which is also the id of its KoalaBear field.
const withHeader = 0x0f

// Contracts returns the draft's precompiles by address.
func Contracts() map[uint16]*Contract {
	contracts := allContracts()
	for _, row := range addressRows {
		if !row.inDraft {
			delete(contracts, row.address)
		}
	}
	return contracts
}

// allContracts returns the draft's precompiles and the candidates, by address.
func allContracts() map[uint16]*Contract {
	contracts := map[uint16]*Contract{}
	for _, row := range addressRows {
		if k := row.address >> 8; k == withHeader {
			contracts[row.address] = newContract("EXTFIELD_"+row.op.name, row.op, nil)
		} else {
			contracts[row.address] = newContract(fmt.Sprintf("EXT%d_%s", k, row.op.name), row.op, fieldByID(k))
		}
	}
	return contracts
}

func newContract(name string, op *operation, f *field) *Contract {
	c := &Contract{name: name, op: op, field: f}
	for _, row := range priceRows {
		if row.operation == op.name {
			for _, flags := range row.flags {
				c.prices[row.degree][flags] = row.price
			}
		}
	}
	return c
}

// Name returns the draft's name for the precompile, such as EXT5_MUL.
func (c *Contract) Name() string { return c.name }

// RequiredGas returns the cost of a call. It is zero for an invalid header or length: Run then
// fails at once, which consumes all the call's gas.
func (c *Contract) RequiredGas(input []byte) uint64 {
	var in call
	if in.parse(c.op, c.field, input) != nil {
		return 0
	}
	p, w, m := &c.prices[in.f.k][in.flags], uint64(in.w), uint64(in.m)
	return (p.base + p.item*w + p.row*m + p.cell*w*m + 7) / 8
}

// Run returns the output of a call. It neither changes nor keeps input.
func (c *Contract) Run(input []byte) ([]byte, error) {
	var in call
	if err := in.parse(c.op, c.field, input); err != nil {
		return nil, err
	}
	headValid := c.op.mixed || in.f.valid(in.head, in.headSize)
	if !headValid || len(in.rows) > 0 && !in.f.valid(in.rows, in.entrySize) {
		return nil, ErrOperand
	}
	return c.op.run(in)
}
