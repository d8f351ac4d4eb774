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
	name      string
	index     int   // in allFields
	basis     basis // a binary field has nothing after this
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

type binaryRow struct {
	name  string
	id    uint16
	basis basis
}

// fields is indexed by the two bytes of an id. allFields lists the prime fields, then the binary ones.
var fields, allFields = func() (table [][256]*field, list []*field) {
	add := func(name string, id uint16, f *field) {
		for len(table) <= int(id>>8) {
			table = append(table, [256]*field{})
		}
		f.name, f.index = name, len(list)
		table[id>>8][id&0xff], list = f, append(list, f)
	}
	for _, row := range fieldRows {
		add(row.name, row.id, newField(newPrime(row.p), int(row.id&0xff), row.modulus, row.w))
	}
	for _, row := range binaryRows {
		add(row.name, row.id, &field{basis: row.basis})
	}
	return table, list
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
	if int(id>>8) >= len(fields) {
		return nil
	}
	return fields[id>>8][id&0xff]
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
