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

// Contracts returns the draft's precompiles by address.
func Contracts() map[uint16]*Contract {
	contracts := map[uint16]*Contract{
		0x0f01: withHeader(&opMAC),
		0x0f03: withHeader(&opMatVec),
		0x0f04: withHeader(&opPolyEval),
		0x0f05: withHeader(&opTensorProd),
		0x0f06: withHeader(&opMulEach),
		0x0f07: withHeader(&opInvBatch),
	}
	for _, k := range headerlessDegrees {
		contracts[k<<8|0x01] = headerless(&opMul, k)
		contracts[k<<8|0x11] = headerless(&opMulBatch, k)
	}
	return contracts
}

// headerlessDegrees are also the ids of their KoalaBear fields.
var headerlessDegrees = []uint16{4, 5, 8}

func headerless(op *operation, k uint16) *Contract {
	return newContract(fmt.Sprintf("EXT%d_%s", k, op.name), op, fieldByID(k))
}

func withHeader(op *operation) *Contract {
	return newContract("EXTFIELD_"+op.name, op, nil)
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
