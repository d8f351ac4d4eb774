//go:build unix

package extfield

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand"
	"runtime"
	"syscall"
	"testing"
)

// BenchmarkCall times every operation, field and flags from bytes to bytes, the gas included.
// `extfield price --go` reads its output.
func BenchmarkCall(b *testing.B) {
	fmt.Println("toolchain:", runtime.Version())
	for _, contract := range allContracts() {
		for id, f := range fields {
			for flags := uint32(0); flags < 4; flags++ {
				if (contract.f == nil || contract.f == f) && contract.op.layout(flags, f.degree).valid {
					benchmarkSizes(b, contract, id, flags)
				}
			}
		}
	}
}

func benchmarkSizes(b *testing.B, contract *Contract, id uint16, flags uint32) {
	l := contract.op.layout(flags, fields[id].degree)
	sizes := [][2]int{{1, 0}, {4, 0}, {32, 0}, {maxN, 0}}
	switch {
	case l.maxN == 1:
		sizes = sizes[:1]
	case l.cube:
		sizes = [][2]int{{1, 1}, {l.maxN, 0}, {1, maxM}, {4, 16}, {l.maxN, 64}}
	case l.entry+l.point > 0:
		sizes = [][2]int{{1, 1}, {l.maxN, 0}, {1, maxM}, {16, 16}, {l.maxN, maxCells / l.maxN}}
	}
	for i, size := range sizes {
		name := fmt.Sprintf("%s/%s/flags=%d/n=%d/m=%d", contract.op.name, fields[id].name, flags, size[0], size[1])
		input := benchmarkInput(contract, id, flags, size[0], size[1])
		benchmarkInputAs(b, name+"/valid", contract, input, true)
		if i == len(sizes)-1 {
			// The fault that is found last.
			binary.BigEndian.PutUint32(input[len(input)-4:], 1<<32-1)
			benchmarkInputAs(b, name+"/failing", contract, input, false)
		}
	}
}

var sink uint64

func benchmarkInputAs(b *testing.B, name string, contract *Contract, input []byte, valid bool) {
	b.Run(name, func(b *testing.B) {
		start := cpuTime(b)
		for i := 0; i < b.N; i++ {
			sink += contract.RequiredGas(input)
			if _, err := contract.Run(input); (err == nil) != valid {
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

func benchmarkInput(contract *Contract, id uint16, flags uint32, n, m int) []byte {
	f, random := fields[id], rand.New(rand.NewSource(1))
	l := contract.op.layout(flags, f.degree)
	var input []byte
	if contract.f == nil {
		input = binary.BigEndian.AppendUint32(input, uint32(id)<<16|uint32(n))
		input = binary.BigEndian.AppendUint32(input, flags)
	}
	// An operand of 4 bytes has one coefficient, and any other has them all.
	operand := func(size int) {
		for k := 0; k < size/4; k++ {
			coefficient := uint32(0)
			if k < f.degree {
				coefficient = 1 + random.Uint32()%uint32(f.p-1)
			}
			input = binary.BigEndian.AppendUint32(input, coefficient)
		}
	}
	operand(l.addend)
	for i := 0; i < n; i++ {
		operand(l.item % wordSize)
		for word := 0; word < l.item/wordSize; word++ {
			if word == 1 && (contract.op.name == "MUL_BASE" || contract.op.name == "MUL_BASE_BATCH") {
				input = append(input, make([]byte, wordSize-4)...)
				operand(4)
			} else {
				operand(wordSize)
			}
		}
	}
	width := n
	if l.cube {
		width = 1 << n
	}
	for i := 0; i < m; i++ {
		operand(l.point)
		for j := 0; j < width && l.entry > 0; j++ {
			operand(l.entry)
		}
	}
	return input
}
