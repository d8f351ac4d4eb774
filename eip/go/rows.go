package extfield

// The operations that apply their items to each of many rows or points.

func matVecLayout(flags uint32, degree int) layout {
	return layout{
		valid: flags < 4,
		minN:  pick(flags, 1, 0, 1),
		maxN:  pick(flags, 1, maxVariables, maxN),
		item:  wordSize,
		entry: pick(flags, 0, 4, 4*degree),
		cube:  flags&2 != 0,
	}
}

func matVec(c call, output []byte) error {
	f := c.f
	vector, ok := f.elements(c.items, wordSize)
	if !ok {
		return ErrNonCanonical
	}
	if c.flags&2 != 0 {
		vector = f.lagrangeBasis(vector)
	}
	if c.flags&1 != 0 || f.degree == 1 {
		return baseMatVec(c, vector, output)
	}
	var entry element
	for i, rows := 0, c.rows; i < c.m; i++ {
		var sum element
		for j := range vector {
			if !f.packed(&entry, rows) {
				return ErrNonCanonical
			}
			f.mul(&entry, &entry, &vector[j])
			f.add(&sum, &sum, &entry)
			rows = rows[4*f.degree:]
		}
		f.put(output, i, &sum)
	}
	return nil
}

// baseMatVec keeps the entries in the prime field, and reduces each sum once.
func baseMatVec(c call, vector []element, output []byte) error {
	f := c.f
	for i, rows := 0, c.rows; i < c.m; i++ {
		var sums [8]uint64
		weights := vector
		for ; len(weights) >= 4; weights, rows = weights[4:], rows[16:] {
			e0, ok0 := f.base(rows)
			e1, ok1 := f.base(rows[4:])
			e2, ok2 := f.base(rows[8:])
			e3, ok3 := f.base(rows[12:])
			if !(ok0 && ok1 && ok2 && ok3) {
				return ErrNonCanonical
			}
			for k := range sums[:f.degree] {
				sums[k] = f.fold(sums[k]) +
					uint64(e0)*uint64(weights[0][k]) + uint64(e1)*uint64(weights[1][k]) +
					uint64(e2)*uint64(weights[2][k]) + uint64(e3)*uint64(weights[3][k])
			}
		}
		var sum element
		for k := range sums[:f.degree] {
			sum[k] = f.reduce(sums[k])
		}
		for ; len(weights) > 0; weights, rows = weights[1:], rows[4:] {
			entry, ok := f.base(rows)
			if !ok {
				return ErrNonCanonical
			}
			f.scaleAdd(&sum, &weights[0], entry, &sum)
		}
		f.put(output, i, &sum)
	}
	return nil
}

// lagrangeBasis returns eq(point, i) for each i. The first coordinate belongs to i's highest bit.
func (f *field) lagrangeBasis(point []element) []element {
	basis := make([]element, 1<<len(point))
	basis[0][0] = 1
	for bit := range point {
		z, filled := &point[len(point)-1-bit], 1<<bit
		for i := 0; i < filled; i++ {
			f.mul(&basis[filled+i], &basis[i], z)
			f.sub(&basis[i], &basis[i], &basis[filled+i])
		}
	}
	return basis
}

func polyEvalLayout(flags uint32, degree int) layout {
	return layout{valid: flags < 4, maxN: maxN, item: pick(flags, 1, 4*degree, wordSize), point: pick(flags, 0, 4, wordSize)}
}

// point reads the i-th point into x. A point in the prime field sets only x[0].
func (c *call) point(x *element, i int) (ok bool) {
	if c.flags&1 == 0 {
		return c.f.word(x, c.rows[i*wordSize:])
	}
	x[0], ok = c.f.base(c.rows[i*4:])
	return ok
}

func polyEval(c call, output []byte) error {
	f := c.f
	coefficients, ok := f.elements(c.items, pick(c.flags, 1, 4*f.degree, wordSize))
	if !ok {
		return ErrNonCanonical
	}
	var x, value element
	for i := 0; i < c.m; i++ {
		if !c.point(&x, i) {
			return ErrNonCanonical
		}
		value = element{}
		for j := c.n - 1; j >= 0; j-- {
			if c.flags&1 != 0 {
				f.scaleAdd(&value, &value, x[0], &coefficients[j])
			} else {
				f.mul(&value, &value, &x)
				f.add(&value, &value, &coefficients[j])
			}
		}
		f.put(output, i, &value)
	}
	return nil
}

func tensorProdLayout(flags uint32, _ int) layout {
	return layout{valid: flags < 2, maxN: maxFactors, item: 2 * wordSize, point: pick(flags, 0, 4, wordSize)}
}

func tensorProd(c call, output []byte) error {
	f := c.f
	pairs, ok := f.elements(c.items, wordSize)
	if !ok {
		return ErrNonCanonical
	}
	var x, factor, product element
	for i := 0; i < c.m; i++ {
		if !c.point(&x, i) {
			return ErrNonCanonical
		}
		product = element{1}
		for j := 0; j < c.n; j++ {
			a, b := &pairs[2*j], &pairs[2*j+1]
			if c.flags&1 != 0 {
				f.scaleAdd(&factor, b, x[0], a)
				mul1(f, &x, &x, &x)
			} else {
				f.mul(&factor, b, &x)
				f.add(&factor, &factor, a)
				f.mul(&x, &x, &x)
			}
			f.mul(&product, &product, &factor)
		}
		f.put(output, i, &product)
	}
	return nil
}
