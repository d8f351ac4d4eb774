//go:build unix

package extfield

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand"
	"runtime"
	"sort"
	"syscall"
	"testing"
)

// BenchmarkCall times every operation, field and flags from bytes to bytes, the gas included.
// `extfield price --go` reads its output.
func BenchmarkCall(b *testing.B) {
	fmt.Println("toolchain:", runtime.Version())
	var contracts []*Contract
	for _, c := range allContracts() {
		contracts = append(contracts, c)
	}
	sort.Slice(contracts, func(i, j int) bool { return contracts[i].name < contracts[j].name })
	timed := append([]namedField(nil), namedFields...)
	for _, row := range binaryRows {
		timed = append(timed, namedField{name: row.name, id: row.id})
	}
	for _, c := range contracts {
		for _, named := range timed {
			f := fieldByID(named.id)
			if c.field != nil && c.field != f {
				continue
			}
			for flags := uint32(0); flags <= c.op.flags; flags++ {
				if l, err := c.op.layoutIn(f, 1, flags); err == nil {
					benchmarkSizes(b, c, named, flags, l.rowCount > 0)
				}
			}
		}
	}
}

func benchmarkSizes(b *testing.B, c *Contract, f namedField, flags uint32, hasRows bool) {
	sizes := [][2]int{{1, 0}, {4, 0}, {32, 0}, {maxN, 0}}
	switch {
	case c.op.single:
		sizes = sizes[:1]
	case c.op == &opMatVec && flags&multilinear != 0:
		sizes = [][2]int{{1, 1}, {maxVariables, 0}, {1, maxM}, {4, 16}, {maxVariables, maxCells >> maxVariables}}
	case hasRows:
		n := maxN
		if c.op == &opTensorProd {
			n = maxFactors
		}
		sizes = [][2]int{{1, 1}, {n, 0}, {1, maxM}, {16, 16}, {n, maxCells / n}}
	}
	for i, size := range sizes {
		name := fmt.Sprintf("%s/%s/flags=%d/n=%d/m=%d", c.op.name, f.name, flags, size[0], size[1])
		input := benchmarkInput(b, c, f.id, flags, size[0], size[1])
		benchmarkInputAs(b, name+"/valid", c, input, true)
		// The fault that is found last. In a binary field only an inversion can have one.
		switch {
		case i < len(sizes)-1:
			continue
		case fieldByID(f.id).basis == notBinary:
			binary.BigEndian.PutUint32(input[len(input)-baseSize:], math.MaxUint32)
		case c.op == &opInvBatch:
			putGF(input[len(input)-gfSize:], 0, gf{})
		default:
			continue
		}
		benchmarkInputAs(b, name+"/failing", c, input, false)
	}
}

// BenchmarkMulfield times the arithmetic of the opcode. Each product waits for the last.
func BenchmarkMulfield(b *testing.B) {
	a, factor := gf{3, 5}, gf{0x1122334455667788, 0x0123456789abcdef}
	start := cpuTime(b)
	for i := 0; i < b.N; i++ {
		a = mulfield.mul(a, factor)
	}
	sink += a.lo
	b.ReportMetric(math.Max(float64(cpuTime(b)-start), 1)/float64(b.N), "ns/op")
}

var sink uint64

func benchmarkInputAs(b *testing.B, name string, c *Contract, input []byte, valid bool) {
	b.Run(name, func(b *testing.B) {
		start := cpuTime(b)
		for i := 0; i < b.N; i++ {
			sink += c.RequiredGas(input)
			if _, err := c.Run(input); (err == nil) != valid {
				b.Fatalf("error: %v", err)
			}
		}
		// One short call may end within a tick of the clock.
		b.ReportMetric(math.Max(float64(cpuTime(b)-start), 1)/float64(b.N), "ns/op")
	})
}

// cpuTime counts the garbage collector's threads, and leaves out other programs.
func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func benchmarkInput(b *testing.B, c *Contract, id uint16, flags uint32, n, m int) []byte {
	f, random := fieldByID(id), rand.New(rand.NewSource(1))
	l, err := c.op.layoutIn(f, n, flags)
	if err != nil {
		b.Fatal(err)
	}
	var input []byte
	if c.field == nil {
		input = binary.BigEndian.AppendUint32(input, uint32(id)<<16|uint32(n))
		input = binary.BigEndian.AppendUint32(input, flags)
	}
	if f.basis != notBinary {
		operands := make([]byte, l.headCount*l.headSize+m*l.rowCount*l.entrySize)
		random.Read(operands)
		return append(input, operands...)
	}
	operand := func(size int) {
		for i := 0; i < size/baseSize; i++ {
			coefficient := uint32(0)
			if i < f.k {
				coefficient = 1 + random.Uint32()%uint32(f.p-1)
			}
			input = binary.BigEndian.AppendUint32(input, coefficient)
		}
	}
	for i := 0; i < l.headCount; i++ {
		if i%2 == 1 && (c.op == &opMulBase || c.op == &opMulBaseBatch) {
			input = append(input, make([]byte, wordSize-baseSize)...)
			operand(baseSize)
			continue
		}
		// A term of LIN_PROD has several operands, the short one first.
		operand(l.headSize % wordSize)
		for word := 0; word < l.headSize/wordSize; word++ {
			operand(wordSize)
		}
	}
	for i := 0; i < m*l.rowCount; i++ {
		operand(l.entrySize)
	}
	return input
}
