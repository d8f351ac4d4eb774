package extfield

const (
	maxDegree = 8
	maxFields = 16
)

// element holds reduced coefficients in the order of the basis, then zeros.
type element [maxDegree]uint32

var zero, one = element{}, element{1}

type field struct {
	prime
	index     int // in fieldRows
	k         int
	modulus   modulus
	w         uint64    // the constant of a binomial
	wordBias  [4]uint64 // see valid
	frobenius []element // the p-th powers of the basis
}

type fieldRow struct {
	name    string
	id      uint16
	p       uint64
	modulus modulus
	w       uint64
}

// fields is indexed by the two bytes of an id.
var fields = func() (table [][maxDegree + 1]*field) {
	for index, row := range fieldRows {
		family, k := int(row.id>>8), int(row.id&0xff)
		for len(table) <= family {
			table = append(table, [maxDegree + 1]*field{})
		}
		table[family][k] = newField(newPrime(row.p), k, row.modulus, row.w)
		table[family][k].index = index
	}
	return table
}()

func newField(q prime, k int, m modulus, w uint64) *field {
	f := &field{prime: q, k: k, modulus: m, w: w, wordBias: wordBias(q.p, k)}
	for i := 0; i < k; i++ {
		var basis element
		basis[i] = 1
		f.frobenius = append(f.frobenius, f.pow(basis, q.p))
	}
	return f
}

// fieldByID returns nil for an id that is not in the table.
func fieldByID(id uint16) *field {
	family, k := int(id>>8), int(id&0xff)
	if family >= len(fields) || k > maxDegree {
		return nil
	}
	return fields[family][k]
}

// Here and in the products, the result z may be one of the operands.

func (f *field) sub(z, a, b *element) {
	for i := range z[:f.k] {
		z[i] = uint32(f.minus(uint64(a[i]), uint64(b[i])))
	}
}

// scaleAdd sets z = a * x + c for x in the prime field.
func (f *field) scaleAdd(z, a *element, x uint64, c *element) {
	for i := range z[:f.k] {
		z[i] = f.reduce(uint64(a[i])*x + uint64(c[i]))
	}
}

func (f *field) pow(a element, e uint64) element {
	result := one
	for ; e > 0; e >>= 1 {
		if e&1 != 0 {
			f.mul(&result, &result, &a)
		}
		f.mul(&a, &a, &a)
	}
	return result
}

// invert sets z = 1 / a for a non-zero a. The product of a and its other conjugates is the norm,
// which lies in the prime field, so only that needs an exponentiation.
func (f *field) invert(z, a *element) {
	conjugate, others := *a, one
	var encoded [wordSize]byte
	for i := 1; i < f.k; i++ {
		putWord(encoded[:], &conjugate)
		f.dotBase(&conjugate, f.frobenius, encoded[:]) // the p-th power is linear
		f.mul(&others, &others, &conjugate)
	}
	var norm element
	f.mul(&norm, a, &others)
	f.scaleAdd(z, &others, f.invertBase(uint64(norm[0])), &zero)
}
