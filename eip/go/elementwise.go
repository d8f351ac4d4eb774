package extfield

// The operations whose operands are all words, with no rows or points.
var (
	opMul      = operation{name: "MUL", single: true, layout: pairsLayout, run: mulEach}
	opMulBatch = operation{name: "MUL_BATCH", stride: pairSize, layout: pairsLayout, run: mulEach}
	opMulEach  = operation{name: "MUL_EACH", layout: pairsLayout, run: mulEach, runBinary: binaryMulEach}
	opMac      = operation{name: "MAC", flags: hasAddend, layout: macLayout, run: mac, runBinary: binaryMac}
	opInvBatch = operation{name: "INV_BATCH", layout: wordsLayout, run: invBatch, runBinary: binaryInvBatch}
)

const hasAddend = 1 << 0

func wordsLayout(_ *field, n int, _ uint32) (layout, error) {
	return words(n, n), nil
}

func pairsLayout(_ *field, n int, _ uint32) (layout, error) {
	return words(n, 2*n), nil
}

func macLayout(_ *field, n int, flags uint32) (layout, error) {
	return words(n, 2*n+int(flags&hasAddend)), nil
}

func mulEach(c call) ([]byte, error) {
	out := make([]byte, c.n*wordSize)
	var a, b element
	for j := 0; j < c.n; j++ {
		a.setWord(c.head[j*pairSize:])
		b.setWord(c.head[j*pairSize+wordSize:])
		c.f.mul(&a, &a, &b)
		putWord(out[j*wordSize:], &a)
	}
	return out, nil
}

func mac(c call) ([]byte, error) {
	var sum, a, b element
	pairs := c.head
	if c.flags&hasAddend != 0 {
		sum.setWord(pairs)
		pairs = pairs[wordSize:]
	}
	for ; len(pairs) > 0; pairs = pairs[pairSize:] {
		a.setWord(pairs)
		b.setWord(pairs[wordSize:])
		c.f.mulAdd(&sum, &a, &b, &sum)
	}
	return newWord(&sum), nil
}

// invBatch is Montgomery's trick: one inversion, and three products for each element. The output
// holds the running products until the inverses replace them.
func invBatch(c call) ([]byte, error) {
	f, out := c.f, make([]byte, len(c.head))
	var a, before element
	running := one
	for at := 0; at < len(out); at += wordSize {
		putWord(out[at:], &running)
		a.setWord(c.head[at:])
		f.mul(&running, &running, &a)
	}
	if running == zero { // a field has no zero divisors
		return nil, ErrZero
	}
	f.invert(&running, &running)
	for at := len(out) - wordSize; at >= 0; at -= wordSize {
		a.setWord(c.head[at:])
		before.setWord(out[at:])
		f.mul(&before, &before, &running)
		f.mul(&running, &running, &a)
		putWord(out[at:], &before)
	}
	return out, nil
}
