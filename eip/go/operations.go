package extfield

import "math"

var operations = []*operation{
	{"MUL", 0x01, words(2, 1, 1), products},
	{"SQUARE", 0x02, words(1, 1, 1), squares},
	{"ADD", 0x03, words(2, 1, 1), sums},
	{"SUB", 0x04, words(2, 1, 1), differences},
	{"MUL_BASE", 0x05, words(2, 1, 1), multiples},
	{"MUL_BATCH", 0x11, words(2, 0, math.MaxInt), products},
	{"SQUARE_BATCH", 0x12, words(1, 0, math.MaxInt), squares},
	{"MUL_BASE_BATCH", 0x13, words(2, 0, math.MaxInt), multiples},
	{"MAC", 0x0f01, macLayout, mac},
	{"LIN_PROD", 0x0f02, linProdLayout, linProd},
	{"MAT_VEC", 0x0f03, matVecLayout, matVec},
	{"POLY_EVAL", 0x0f04, polyEvalLayout, polyEval},
	{"TENSOR_PROD", 0x0f05, tensorProdLayout, tensorProd},
	{"MUL_EACH", 0x0f06, words(2, 0, maxN), products},
	{"INV_BATCH", 0x0f07, words(1, 0, maxN), inverses},
}

// words is the layout of an operation that has no flags, and a result for each item of some words.
func words(count, minN, maxN int) func(uint32, int) layout {
	return func(flags uint32, _ int) layout {
		return layout{valid: flags == 0, minN: minN, maxN: maxN, item: count * wordSize}
	}
}

// pick returns set if flags has the bit, and otherwise unset.
func pick(flags uint32, bit, set, unset int) int {
	if flags>>bit&1 == 1 {
		return set
	}
	return unset
}

// pairwise combines the first and the last word of each item by +, - or *.
func pairwise(c call, output []byte, size int, operator byte) error {
	var a, b element
	for i := 0; i < c.n; i++ {
		item := c.items[i*size:]
		if !c.f.word(&a, item) || !c.f.word(&b, item[size-wordSize:]) {
			return ErrNonCanonical
		}
		switch operator {
		case '+':
			c.f.add(&a, &a, &b)
		case '-':
			c.f.sub(&a, &a, &b)
		default:
			c.f.mul(&a, &a, &b)
		}
		c.f.put(output, i, &a)
	}
	return nil
}

func products(c call, output []byte) error    { return pairwise(c, output, 2*wordSize, '*') }
func squares(c call, output []byte) error     { return pairwise(c, output, wordSize, '*') }
func sums(c call, output []byte) error        { return pairwise(c, output, 2*wordSize, '+') }
func differences(c call, output []byte) error { return pairwise(c, output, 2*wordSize, '-') }

func multiples(c call, output []byte) error {
	var a, zero element
	for i := 0; i < c.n; i++ {
		item := c.items[i*2*wordSize:]
		s, ok := c.f.base(item[2*wordSize-4:])
		if !ok || *(*[wordSize - 4]byte)(item[wordSize:]) != [wordSize - 4]byte{} || !c.f.word(&a, item) {
			return ErrNonCanonical
		}
		c.f.scaleAdd(&a, &a, s, &zero)
		c.f.put(output, i, &a)
	}
	return nil
}

// inverses uses Montgomery's trick: one inversion, and three products for each item.
func inverses(c call, output []byte) error {
	f := c.f
	values, ok := f.elements(c.items, wordSize)
	if !ok {
		return ErrNonCanonical
	}
	prefixes := make([]element, c.n+1)
	prefixes[0][0] = 1
	for i := range values {
		f.mul(&prefixes[i+1], &prefixes[i], &values[i])
	}
	inverse := &prefixes[c.n]
	if *inverse == (element{}) {
		return ErrZeroInverse
	}
	f.invert(inverse, inverse)
	for i := c.n - 1; i >= 0; i-- {
		f.mul(&prefixes[i], &prefixes[i], inverse)
		f.mul(inverse, inverse, &values[i])
		f.put(output, i, &prefixes[i])
	}
	return nil
}

func macLayout(flags uint32, _ int) layout {
	return layout{valid: flags < 2, maxN: maxN, addend: pick(flags, 0, wordSize, 0), item: 2 * wordSize, single: true}
}

func mac(c call, output []byte) error {
	f := c.f
	var sum, a, b element
	if len(c.addend) > 0 && !f.word(&sum, c.addend) {
		return ErrNonCanonical
	}
	for items := c.items; len(items) > 0; items = items[2*wordSize:] {
		if !f.word(&a, items) || !f.word(&b, items[wordSize:]) {
			return ErrNonCanonical
		}
		f.mul(&a, &a, &b)
		f.add(&sum, &sum, &a)
	}
	f.put(output, 0, &sum)
	return nil
}

func linProdLayout(flags uint32, _ int) layout {
	item := pick(flags, 0, 0, wordSize) + pick(flags, 1, 4, wordSize) + wordSize
	return layout{valid: flags < 2 || flags == 3, maxN: maxN, item: item, single: true}
}

func linProd(c call, output []byte) error {
	f, size := c.f, linProdLayout(c.flags, 0).item
	product, alpha := element{1}, element{1}
	var beta, x element
	for items := c.items; len(items) > 0; items = items[size:] {
		ok := f.word(&x, items[size-wordSize:]) && (c.flags != 0 || f.word(&alpha, items))
		if c.flags == 3 {
			s, canonical := f.base(items)
			ok = ok && canonical
			f.scaleAdd(&x, &x, s, &alpha)
		} else {
			ok = ok && f.word(&beta, items[size-2*wordSize:])
			f.mul(&x, &x, &beta)
			f.add(&x, &x, &alpha)
		}
		if !ok {
			return ErrNonCanonical
		}
		f.mul(&product, &product, &x)
	}
	f.put(output, 0, &product)
	return nil
}
