package extfield

import (
	"encoding/binary"
	"errors"
)

const (
	headerSize = 8
	maxN       = 1024
	maxM       = 1024
	maxCells   = 65536
)

// The causes of a failed call. The EVM treats them all alike.
var (
	ErrLength  = errors.New("invalid input length")
	ErrField   = errors.New("unsupported field")
	ErrFlags   = errors.New("unsupported flags")
	ErrSize    = errors.New("size out of range")
	ErrOperand = errors.New("non-canonical operand")
	ErrZero    = errors.New("zero has no inverse")
)

// operation is what a precompile does, whatever its field.
type operation struct {
	name   string
	flags  uint32 // the bits that it defines
	single bool   // with no header: n is 1
	stride int    // with no header: n is the input's length over this
	mixed  bool   // the head mixes encodings, so run checks it; any other run gets canonical operands
	layout func(f *field, n int, flags uint32) (layout, error)
	run    func(c call) ([]byte, error)

	runBinary func(c call) ([]byte, error) // with a header only
	baseFlags uint32                       // the bits that name operands in the prime field
}

// layoutIn is layout for any field. A binary one has no operands in its prime field, and its
// elements are half as long as words.
func (op *operation) layoutIn(f *field, n int, flags uint32) (layout, error) {
	if f.basis == notBinary {
		return op.layout(f, n, flags)
	}
	if flags&op.baseFlags != 0 {
		return layout{}, ErrFlags
	}
	l, err := op.layout(&fullWords, n, flags)
	l.headSize, l.entrySize = l.headSize/2, l.entrySize/2
	return l, err
}

// fullWords is a field whose packed elements are words.
var fullWords = field{k: maxDegree}

// layout describes the operands: a head of fixed length, then m rows or points.
type layout struct {
	w         int
	headCount int // elements in the head
	headSize  int // bytes in each
	rowCount  int // elements in a row: 1 for a point, 0 if the operation has no rows
	entrySize int // bytes in each
}

// call is an input whose header and length are valid.
type call struct {
	layout
	f          *field
	n, m       int
	flags      uint32
	head, rows []byte
}

// parse fills c from input in constant time; it reads no operand. A nil f means that the header
// names the field.
func (c *call) parse(op *operation, f *field, input []byte) (err error) {
	if c.f = f; f == nil {
		if err = c.parseHeader(op, input); err != nil {
			return err
		}
		input = input[headerSize:]
	} else if c.n = 1; !op.single {
		c.n = len(input) / op.stride
	}
	if c.layout, err = op.layoutIn(c.f, c.n, c.flags); err != nil {
		return err
	}
	headBytes, rowBytes := c.headCount*c.headSize, c.rowCount*c.entrySize
	if len(input) < headBytes {
		return ErrLength
	}
	c.head, c.rows = input[:headBytes], input[headBytes:]
	if rowBytes > 0 {
		c.m = len(c.rows) / rowBytes
	}
	if len(c.rows) != c.m*rowBytes {
		return ErrLength
	}
	if c.m > maxM || c.w*c.m > maxCells {
		return ErrSize
	}
	return nil
}

func (c *call) parseHeader(op *operation, input []byte) error {
	if len(input) < headerSize {
		return ErrLength
	}
	c.f = fieldByID(binary.BigEndian.Uint16(input))
	c.n = int(binary.BigEndian.Uint16(input[2:]))
	c.flags = binary.BigEndian.Uint32(input[4:])
	switch {
	case c.f == nil:
		return ErrField
	case c.flags&^op.flags != 0:
		return ErrFlags
	case c.n > maxN:
		return ErrSize
	}
	return nil
}

// words is the layout of count words and no rows.
func words(n, count int) layout {
	return layout{w: n, headCount: count, headSize: wordSize}
}
