package extfield

var opMatVec = operation{name: "MAT_VEC", flags: baseEntries | multilinear, layout: matVecLayout, run: matVec, runBinary: binaryMatVec, baseFlags: baseEntries}

const (
	baseEntries = 1 << 0
	multilinear = 1 << 1

	maxVariables = 10
)

func matVecLayout(f *field, n int, flags uint32) (layout, error) {
	l := words(n, n)
	if flags&multilinear != 0 {
		if n > maxVariables {
			return l, ErrSize
		}
		l.w = 1 << n
	} else if n == 0 {
		return l, ErrSize
	}
	l.rowCount, l.entrySize = l.w, f.packedSize()
	if flags&baseEntries != 0 {
		l.entrySize = baseSize
	}
	return l, nil
}

func matVec(c call) ([]byte, error) {
	var v []element
	if c.flags&multilinear != 0 {
		v = c.f.eqTable(c.head)
	} else {
		v = elements(c.head, wordSize)
	}
	out := make([]byte, c.m*wordSize)
	for r := 0; r < c.m; r++ {
		var sum element
		if row := c.rows[r*c.w*c.entrySize:]; c.entrySize == baseSize {
			c.f.dotBase(&sum, v, row)
		} else {
			c.f.dotPacked(&sum, v, row)
		}
		putWord(out[r*wordSize:], &sum)
	}
	return out, nil
}

// eqTable returns the multilinear weights of a point, for one product each. Every variable doubles
// the table and takes the new top bit of the index, so the last comes first.
func (f *field) eqTable(point []byte) []element {
	v := make([]element, 1<<(len(point)/wordSize))
	v[0] = one
	var z element
	for half, at := 1, len(point)-wordSize; at >= 0; half, at = 2*half, at-wordSize {
		z.setWord(point[at:])
		for i := 0; i < half; i++ {
			f.mul(&v[half+i], &v[i], &z)
			f.sub(&v[i], &v[i], &v[half+i])
		}
	}
	return v
}

// dotPacked adds to z the inner product of v and the packed entries at the start of row.
func (f *field) dotPacked(z *element, v []element, row []byte) {
	var entry element
	for i := range v {
		entry.setPacked(row[i*f.packedSize():], f.k)
		f.mulAdd(z, &entry, &v[i], z)
	}
}

// dotBase sets z to the inner product of v and the base entries at the start of row. It folds after
// every four products, and reduces once.
func (f *field) dotBase(z *element, v []element, row []byte) {
	var lanes [maxDegree]uint64
	sum := lanes[:f.k]
	for ; len(v) >= 4; v, row = v[4:], row[4*baseSize:] {
		r0, r1, r2, r3 := base(row[0:16]), base(row[4:16]), base(row[8:16]), base(row[12:16])
		for i := range sum {
			sum[i] = f.fold(sum[i] + r0*uint64(v[0][i]) + r1*uint64(v[1][i]) + r2*uint64(v[2][i]) + r3*uint64(v[3][i]))
		}
	}
	for j := range v { // at most three are left
		r := base(row[j*baseSize:])
		for i := range sum {
			sum[i] += r * uint64(v[j][i])
		}
	}
	for i := range sum {
		z[i] = f.reduce(sum[i])
	}
}
