// Package extfield implements the precompiles for small-field extension arithmetic, with the
// method set of go-ethereum's PrecompiledContract.
package extfield

import "fmt"

// Contract is one precompile. It is safe for concurrent use.
type Contract struct {
	name   string
	op     *operation
	field  *field                  // nil if the header names it
	prices [maxFields][4]*Milligas // by the field's index and flags; nil where it is not served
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

// Draft returns the draft's precompiles by address: the set `eip`.
func Draft() map[uint16]*Contract {
	var prices []Price
	for _, row := range priceRows {
		p := row.price
		gas := Milligas{125 * p.base, 125 * p.item, 125 * p.row, 125 * p.cell}
		for _, f := range fieldRows {
			if int(f.id&0xff) == row.degree && addressOf(row.operation, fieldByID(f.id)) != nil {
				prices = append(prices, Price{row.operation, []string{f.name}, row.flags, gas})
			}
		}
	}
	contracts, err := Priced(prices)
	if err != nil {
		panic(err)
	}
	return contracts
}

func newContract(row *addressRow) *Contract {
	if k := row.address >> 8; k != withHeader {
		return &Contract{name: fmt.Sprintf("EXT%d_%s", k, row.op.name), op: row.op, field: fieldByID(k)}
	}
	return &Contract{name: "EXTFIELD_" + row.op.name, op: row.op}
}

// parse is call.parse, and also refuses what has no price.
func (c *Contract) parse(in *call, input []byte) (*Milligas, error) {
	if err := in.parse(c.op, c.field, input); err != nil {
		// The draft knows no binary field, so one that is not served is an unknown id.
		if in.f != nil && in.f.basis != notBinary && c.prices[in.f.index] == [4]*Milligas{} {
			return nil, ErrField
		}
		return nil, err
	}
	prices := &c.prices[in.f.index]
	if prices[in.flags] != nil {
		return prices[in.flags], nil
	}
	if *prices == [len(prices)]*Milligas{} {
		return nil, ErrField
	}
	return nil, ErrFlags
}

// Name returns the draft's name for the precompile, such as EXT5_MUL.
func (c *Contract) Name() string { return c.name }

// RequiredGas returns the cost of a call. It is zero for an invalid header or length: Run then
// fails at once, which consumes all the call's gas.
func (c *Contract) RequiredGas(input []byte) uint64 {
	var in call
	p, err := c.parse(&in, input)
	if err != nil {
		return 0
	}
	return p.gas(uint64(in.w), uint64(in.m))
}

// Run returns the output of a call. It neither changes nor keeps input.
func (c *Contract) Run(input []byte) ([]byte, error) {
	var in call
	if _, err := c.parse(&in, input); err != nil {
		return nil, err
	}
	if in.f.basis != notBinary {
		return c.op.runBinary(in)
	}
	headValid := c.op.mixed || in.f.valid(in.head, in.headSize)
	if !headValid || len(in.rows) > 0 && !in.f.valid(in.rows, in.entrySize) {
		return nil, ErrOperand
	}
	return c.op.run(in)
}
