package extfield

import (
	"math/rand"
	"testing"
)

type namedField struct {
	name string
	id   uint16
	top  []int64 // X^k in the basis; QM31 is a tower, and has none
}

var namedFields = []namedField{
	// generated: go-named-fields
	{"koalabear", 0x0001, []int64{}},
	{"koalabear-ext4", 0x0004, []int64{3}},
	{"koalabear-ext5", 0x0005, []int64{1, 0, -1}},
	{"koalabear-ext8", 0x0008, []int64{3}},
	{"babybear", 0x0101, []int64{}},
	{"babybear-ext4", 0x0104, []int64{11}},
	{"babybear-ext5", 0x0105, []int64{2}},
	{"babybear-ext8", 0x0108, []int64{11}},
	{"m31", 0x0201, []int64{}},
	{"cm31", 0x0202, []int64{-1}},
	{"qm31", 0x0204, nil},
	// end generated
}

// schoolbook returns a * b + c, and reduces at every step.
func (n namedField) schoolbook(a, b, c element) (z element) {
	f := fieldByID(n.id)
	p := int64(f.p)
	var d [2 * maxDegree]int64
	add := func(i int, x int64) { d[i] = (d[i] + x%p + p) % p }
	for i := 0; i < f.k; i++ {
		add(i, int64(c[i]))
		for j := 0; j < f.k; j++ {
			x := int64(a[i]) * int64(b[j]) % p
			if n.top != nil {
				add(i+j, x)
				continue
			}
			for at, sign := range qm31Products[i][j] {
				add(at, sign*x)
			}
		}
	}
	for i := 2*f.k - 2; i >= f.k; i-- {
		for j, t := range n.top {
			add(i-f.k+j, t*d[i])
		}
	}
	for i := range z[:f.k] {
		z[i] = uint32(d[i])
	}
	return z
}

// qm31Products is the multiplication table of 1, i, u and iu.
var qm31Products = [4][4][4]int64{
	{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
	{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, -1, 0}},
	{{0, 0, 1, 0}, {0, 0, 0, 1}, {2, 1, 0, 0}, {-1, 2, 0, 0}},
	{{0, 0, 0, 1}, {0, 0, -1, 0}, {-1, 2, 0, 0}, {-2, -1, 0, 0}},
}

// Where a product negates or subtracts coefficients, its greatest sums come from a mix of large and
// small ones, which the vectors with p - 1 everywhere do not reach.
func TestExtremeCoefficients(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for _, named := range namedFields {
		f := fieldByID(named.id)
		p := uint32(f.p)
		extreme := func() (a element) {
			for i := range a[:f.k] {
				a[i] = [...]uint32{0, 1, p / 2, p - 2, p - 1, p - 1, p - 1, p - 1}[random.Intn(8)]
			}
			return a
		}
		for trial := 0; trial < 20000; trial++ {
			a, b, c := extreme(), extreme(), extreme()
			var z element
			if f.mulAdd(&z, &a, &b, &c); z != named.schoolbook(a, b, c) {
				t.Fatalf("%s: %v * %v + %v is not %v", named.name, a, b, c, z)
			}
			if f.invert(&z, &a); a != zero && named.schoolbook(a, z, zero) != one {
				t.Fatalf("%s: 1 / %v is not %v", named.name, a, z)
			}
		}
	}
}

// The greatest fold must leave room for four of the greatest products.
func TestFoldLeavesRoomForFourProducts(t *testing.T) {
	for _, row := range fieldRows {
		q := newPrime(row.p)
		if folded, room := q.fold(^uint64(0)), ^(4 * (q.p - 1) * (q.p - 1)); folded > room {
			t.Errorf("p = %#x: a fold reaches %#x, and the room is %#x", q.p, folded, room)
		}
	}
}
