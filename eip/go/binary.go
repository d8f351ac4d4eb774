package extfield

import "encoding/binary"

// The operations in GF(2^128), where every operand and every result is 16 big-endian bytes.

const gfSize = 16

func gfAt(data []byte, i int) gf {
	element := (*[gfSize]byte)(data[i*gfSize:])
	return gf{lo: binary.BigEndian.Uint64(element[8:]), hi: binary.BigEndian.Uint64(element[:])}
}

func putGF(out []byte, i int, a gf) {
	element := (*[gfSize]byte)(out[i*gfSize:])
	binary.BigEndian.PutUint64(element[:], a.hi)
	binary.BigEndian.PutUint64(element[8:], a.lo)
}

func newGF(a gf) []byte {
	out := make([]byte, gfSize)
	putGF(out, 0, a)
	return out
}

func binaryMac(c call) ([]byte, error) {
	var sum wide
	var addend gf
	first := int(c.flags & hasAddend)
	if first == 1 {
		addend = gfAt(c.head, 0)
	}
	for i := first; i < c.headCount; i += 2 {
		sum.addProduct(gfAt(c.head, i), gfAt(c.head, i+1))
	}
	return newGF(c.f.basis.reduce(&sum).plus(addend)), nil
}

func binaryLinProd(c call) ([]byte, error) {
	s, product, alpha, size := c.f.basis, gfOne, gfOne, c.headSize/gfSize
	for end := size; end <= c.n*size; end += size {
		if c.flags&unitAlpha == 0 {
			alpha = gfAt(c.head, end-3)
		}
		product = s.mul(product, alpha.plus(s.mul(gfAt(c.head, end-2), gfAt(c.head, end-1))))
	}
	return newGF(product), nil
}

func binaryMatVec(c call) ([]byte, error) {
	s, vector, out := c.f.basis, c.head, make([]byte, c.m*gfSize)
	if c.flags&multilinear != 0 {
		// Each variable in turn splits every weight in two, and so takes the lowest bit of the index.
		vector = make([]byte, c.w*gfSize)
		putGF(vector, 0, gfOne)
		for j := 0; j < c.n; j++ {
			for i := 1<<j - 1; i >= 0; i-- {
				weight := gfAt(vector, i)
				odd := s.mul(weight, gfAt(c.head, j))
				putGF(vector, 2*i, weight.plus(odd))
				putGF(vector, 2*i+1, odd)
			}
		}
	}
	for r := 0; r < c.m; r++ {
		var sum wide
		for i := 0; i < c.w; i++ {
			sum.addProduct(gfAt(c.rows, r*c.w+i), gfAt(vector, i))
		}
		putGF(out, r, s.reduce(&sum))
	}
	return out, nil
}

func binaryPolyEval(c call) ([]byte, error) {
	out := make([]byte, c.m*gfSize)
	for r := 0; r < c.m; r++ {
		x, y := gfAt(c.rows, r), gf{}
		for j := c.n - 1; j >= 0; j-- {
			y = c.f.basis.mul(y, x).plus(gfAt(c.head, j))
		}
		putGF(out, r, y)
	}
	return out, nil
}

func binaryTensorProd(c call) ([]byte, error) {
	s, out := c.f.basis, make([]byte, c.m*gfSize)
	for r := 0; r < c.m; r++ {
		x, y := gfAt(c.rows, r), gfOne
		for j := 0; j < c.n; j++ {
			y = s.mul(y, gfAt(c.head, 2*j).plus(s.mul(gfAt(c.head, 2*j+1), x)))
			x = s.square(x)
		}
		putGF(out, r, y)
	}
	return out, nil
}

func binaryMulEach(c call) ([]byte, error) {
	out := make([]byte, c.n*gfSize)
	for j := 0; j < c.n; j++ {
		putGF(out, j, c.f.basis.mul(gfAt(c.head, 2*j), gfAt(c.head, 2*j+1)))
	}
	return out, nil
}

// binaryInvBatch goes as invBatch does.
func binaryInvBatch(c call) ([]byte, error) {
	s, running, out := c.f.basis, gfOne, make([]byte, len(c.head))
	for j := 0; j < c.n; j++ {
		putGF(out, j, running)
		running = s.mul(running, gfAt(c.head, j))
	}
	if running == (gf{}) {
		return nil, ErrZero
	}
	running = s.invert(running)
	for j := c.n - 1; j >= 0; j-- {
		putGF(out, j, s.mul(gfAt(out, j), running))
		running = s.mul(running, gfAt(c.head, j))
	}
	return out, nil
}
