package extfield

// The operations that the draft leaves out, as docs/precompiles.md describes them. Their
// prices come from a set's file.
var (
	opSquare       = operation{name: "SQUARE", single: true, layout: wordsLayout, run: squareEach}
	opAdd          = operation{name: "ADD", single: true, layout: pairsLayout, run: add}
	opSub          = operation{name: "SUB", single: true, layout: pairsLayout, run: sub}
	opMulBase      = operation{name: "MUL_BASE", single: true, mixed: true, layout: pairsLayout, run: mulBaseEach}
	opSquareBatch  = operation{name: "SQUARE_BATCH", stride: wordSize, layout: wordsLayout, run: squareEach}
	opMulBaseBatch = operation{name: "MUL_BASE_BATCH", stride: pairSize, mixed: true, layout: pairsLayout, run: mulBaseEach}
	opLinProd      = operation{name: "LIN_PROD", flags: unitAlpha | baseBeta, mixed: true, layout: linProdLayout, run: linProd, runBinary: binaryLinProd, baseFlags: baseBeta}
)

const (
	unitAlpha = 1 << 0
	baseBeta  = 1 << 1 // only with unitAlpha
)

func squareEach(c call) ([]byte, error) {
	out := make([]byte, len(c.head))
	var a element
	for at := 0; at < len(out); at += wordSize {
		a.setWord(c.head[at:])
		c.f.mul(&a, &a, &a)
		putWord(out[at:], &a)
	}
	return out, nil
}

func add(c call) ([]byte, error) {
	var sum element
	for i := range sum[:c.f.k] {
		sum[i] = c.f.trim(base(c.head[i*baseSize:]) + base(c.head[wordSize+i*baseSize:]))
	}
	return newWord(&sum), nil
}

func sub(c call) ([]byte, error) {
	var a, b element
	a.setWord(c.head)
	b.setWord(c.head[wordSize:])
	c.f.sub(&a, &a, &b)
	return newWord(&a), nil
}

// mulBaseEach takes pairs of a word and a scalar, whose value is in its last four bytes.
func mulBaseEach(c call) ([]byte, error) {
	f, out := c.f, make([]byte, c.n*wordSize)
	var a element
	for j := 0; j < c.n; j++ {
		pair := (*[pairSize]byte)(c.head[j*pairSize:])
		padding, s := (*[wordSize - baseSize]byte)(pair[wordSize:]), base(pair[pairSize-baseSize:])
		if !f.valid(pair[:wordSize], wordSize) || *padding != [len(padding)]byte{} || s >= f.p {
			return nil, ErrOperand
		}
		a.setWord(pair[:])
		f.scaleAdd(&a, &a, s, &zero)
		putWord(out[j*wordSize:], &a)
	}
	return out, nil
}

// linProdLayout counts each term, of alpha, beta and x, as one item of the head.
func linProdLayout(_ *field, n int, flags uint32) (layout, error) {
	l := words(n, n)
	switch flags {
	case 0:
		l.headSize = 3 * wordSize
	case unitAlpha:
		l.headSize = 2 * wordSize
	case unitAlpha | baseBeta:
		l.headSize = baseSize + wordSize
	default:
		return l, ErrFlags
	}
	return l, nil
}

func linProd(c call) ([]byte, error) {
	f, product, alpha := c.f, one, one
	if c.flags&baseBeta == 0 && !f.valid(c.head, wordSize) {
		return nil, ErrOperand
	}
	var beta, x element
	for terms := c.head; len(terms) > 0; terms = terms[c.headSize:] {
		word := terms[c.headSize-wordSize : c.headSize]
		x.setWord(word)
		if c.flags&baseBeta != 0 {
			if base(terms) >= f.p || !f.valid(word, wordSize) {
				return nil, ErrOperand
			}
			f.scaleAdd(&x, &x, base(terms), &one)
		} else {
			if c.flags&unitAlpha == 0 {
				alpha.setWord(terms)
			}
			beta.setWord(terms[c.headSize-pairSize:])
			f.mulAdd(&x, &beta, &x, &alpha)
		}
		f.mul(&product, &product, &x)
	}
	return newWord(&product), nil
}
