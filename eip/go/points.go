package extfield

// The operations that evaluate one polynomial at m points.
var (
	opPolyEval   = operation{name: "POLY_EVAL", flags: basePoints | packedTerms, layout: polyEvalLayout, run: polyEval, runBinary: binaryPolyEval, baseFlags: basePoints}
	opTensorProd = operation{name: "TENSOR_PROD", flags: basePoints, layout: tensorProdLayout, run: tensorProd, runBinary: binaryTensorProd, baseFlags: basePoints}
)

const (
	basePoints  = 1 << 0
	packedTerms = 1 << 1

	maxFactors = 64
)

func withPoints(l layout, flags uint32) layout {
	l.rowCount, l.entrySize = 1, wordSize
	if flags&basePoints != 0 {
		l.entrySize = baseSize
	}
	return l
}

func polyEvalLayout(f *field, n int, flags uint32) (layout, error) {
	l := words(n, n)
	if flags&packedTerms != 0 {
		l.headSize = f.packedSize()
	}
	return withPoints(l, flags), nil
}

func tensorProdLayout(_ *field, n int, flags uint32) (layout, error) {
	if n > maxFactors {
		return layout{}, ErrSize
	}
	return withPoints(words(n, 2*n), flags), nil
}

func polyEval(c call) ([]byte, error) {
	return c.atPoints(false), nil
}

func tensorProd(c call) ([]byte, error) {
	return c.atPoints(true), nil
}

func (c *call) atPoints(tensor bool) []byte {
	f, terms, out := c.f, elements(c.head, c.headSize), make([]byte, c.m*wordSize)
	inBase := c.entrySize == baseSize || f.k == 1 // in degree 1, a word starts with its value
	for r := 0; r < c.m; r++ {
		var y element
		switch point := c.rows[r*c.entrySize:]; {
		case tensor && inBase:
			f.tensorBase(&y, terms, base(point))
		case tensor:
			f.tensor(&y, terms, point)
		case inBase:
			f.hornerBase(&y, terms, base(point))
		default:
			f.horner(&y, terms, point)
		}
		putWord(out[r*wordSize:], &y)
	}
	return out
}

// horner sets y, which must be zero, to the value of a polynomial at a word.
func (f *field) horner(y *element, terms []element, point []byte) {
	var x element
	x.setWord(point)
	for j := len(terms) - 1; j >= 0; j-- {
		f.mulAdd(y, y, &x, &terms[j])
	}
}

// hornerBase is horner in the prime field, where four steps share one reduction.
func (f *field) hornerBase(y *element, terms []element, x uint64) {
	j := len(terms)
	for ; j%4 != 0; j-- {
		f.scaleAdd(y, y, x, &terms[j-1])
	}
	if j == 0 {
		return
	}
	x2 := f.times(x, x)
	x3, x4 := f.times(x2, x), f.times(x2, x2)
	for ; j > 0; j -= 4 {
		t := (*[4]element)(terms[j-4:])
		for i := range y[:f.k] {
			y[i] = f.reduce(uint64(t[0][i]) + x*uint64(t[1][i]) + x2*uint64(t[2][i]) + x3*uint64(t[3][i]) + x4*uint64(y[i]))
		}
	}
}

// tensor sets y to the product of a_j + b_j * x^(2^j), for the word x.
func (f *field) tensor(y *element, pairs []element, point []byte) {
	var x, factor element
	x.setWord(point)
	*y = one
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		f.mulAdd(&factor, &pairs[1], &x, &pairs[0])
		f.mul(&x, &x, &x)
		f.mul(y, y, &factor)
	}
}

// tensorBase is tensor for x in the prime field.
func (f *field) tensorBase(y *element, pairs []element, x uint64) {
	var factor element
	*y = one
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		f.scaleAdd(&factor, &pairs[1], x, &pairs[0])
		x = f.times(x, x)
		f.mul(y, y, &factor)
	}
}
