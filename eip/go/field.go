package extfield

import (
	"encoding/binary"
	"math/bits"
)

// element holds canonical coefficients in ascending degree, then zeros.
type element [8]uint32

// field is a prime field or an extension of one.
type field struct {
	name   string
	degree int
	p      uint64
	// w is the value of X^degree, where the modulus is a binomial.
	w    uint64
	ring ring

	reciprocal uint64 // floor(2^64 / p)
	r          uint64 // 2^32 mod p
	// slack holds, for each 4 bytes of a word, 2^31 less the least value that is refused there.
	slack [4]uint64
	// frobenius[i] is the i-th member of the basis to the power p.
	frobenius [8]element
}

const (
	koalaBear  = 1<<31 - 1<<24 + 1
	babyBear   = 1<<31 - 1<<27 + 1
	mersenne31 = 1<<31 - 1
)

var fields = map[uint16]*field{
	0x0001: newField("koalabear", koalaBear, 1, 0, prime),
	0x0004: newField("koalabear-ext4", koalaBear, 4, 3, quartic),
	0x0005: newField("koalabear-ext5", koalaBear, 5, 0, trinomial),
	0x0008: newField("koalabear-ext8", koalaBear, 8, 3, octic),
	0x0101: newField("babybear", babyBear, 1, 0, prime),
	0x0104: newField("babybear-ext4", babyBear, 4, 11, quartic),
	0x0105: newField("babybear-ext5", babyBear, 5, 2, quintic),
	0x0108: newField("babybear-ext8", babyBear, 8, 11, octic),
	0x0201: newField("m31", mersenne31, 1, 0, prime),
	0x0202: newField("cm31", mersenne31, 2, 0, gaussian),
	0x0204: newField("qm31", mersenne31, 4, 0, tower),
}

func newField(name string, p uint64, degree int, w uint64, ring ring) *field {
	f := &field{name: name, degree: degree, p: p, w: w, ring: ring, reciprocal: ^uint64(0) / p, r: 1 << 32 % p}
	for k := 0; k < 8; k++ {
		refused := uint64(1)
		if k < degree {
			refused = p
		}
		f.slack[k/2] = f.slack[k/2]<<32 | (1<<31 - refused)
	}
	for i := 0; i < degree; i++ {
		var member element
		member[i] = 1
		power := &f.frobenius[i]
		power[0] = 1
		for bit := 30; bit >= 0; bit-- {
			f.mul(power, power, power)
			if p>>bit&1 == 1 {
				f.mul(power, power, &member)
			}
		}
	}
	return f
}

// reduce returns x mod p, by Barrett's method.
func (f *field) reduce(x uint64) uint32 {
	quotient, _ := bits.Mul64(x, f.reciprocal)
	return f.trim(uint32(x - quotient*f.p))
}

// trim returns x mod p for x < 2p. It has no branch, so no input is slower than another.
func (f *field) trim(x uint32) uint32 {
	x -= uint32(f.p)
	return x + uint32(f.p)&uint32(int32(x)>>31)
}

// fold shrinks x modulo p so far that four more products fit beside it in 64 bits.
func (f *field) fold(x uint64) uint64 {
	return x>>32*f.r + x&(1<<32-1)
}

func (f *field) add(z, a, b *element) {
	for k := range z[:f.degree] {
		z[k] = f.trim(a[k] + b[k])
	}
}

func (f *field) sub(z, a, b *element) {
	for k := range z[:f.degree] {
		z[k] = f.trim(a[k] + uint32(f.p) - b[k])
	}
}

// scaleAdd sets z to a*s + c for s in the prime field.
func (f *field) scaleAdd(z, a *element, s uint32, c *element) {
	for k := range z[:f.degree] {
		z[k] = f.reduce(uint64(a[k])*uint64(s) + uint64(c[k]))
	}
}

// invert sets z to 1/a for a != 0. The product of a's other conjugates, times a, is its norm,
// which lies in the prime field.
func (f *field) invert(z, a *element) {
	others, conjugate := element{1}, *a
	for i := 1; i < f.degree; i++ {
		var next element
		for k, coefficient := range conjugate[:f.degree] {
			f.scaleAdd(&next, &f.frobenius[k], coefficient, &next)
		}
		conjugate = next
		f.mul(&others, &others, &conjugate)
	}
	var norm element
	f.mul(&norm, a, &others)
	inverse, square := uint32(1), uint64(norm[0])
	for exponent := f.p - 2; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			inverse = f.reduce(uint64(inverse) * square)
		}
		square = uint64(f.reduce(square * square))
	}
	f.scaleAdd(z, &others, inverse, &element{})
}

// packed reads an element's coefficients from the start of b, and reports if they are canonical.
func (f *field) packed(z *element, b []byte) bool {
	below := ^uint64(0)
	for k := range z[:f.degree] {
		z[k] = binary.BigEndian.Uint32(b[4*k : 4*k+4])
		below &= uint64(z[k]) - f.p
	}
	return int64(below) < 0
}

// word reads an element of 32 bytes, and reports if it is canonical.
func (f *field) word(z *element, b []byte) bool {
	_ = b[wordSize-1]
	q0, q1 := binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])
	q2, q3 := binary.BigEndian.Uint64(b[16:]), binary.BigEndian.Uint64(b[24:])
	z[0], z[1], z[2], z[3] = uint32(q0>>32), uint32(q0), uint32(q1>>32), uint32(q1)
	z[4], z[5], z[6], z[7] = uint32(q2>>32), uint32(q2), uint32(q3>>32), uint32(q3)
	s := &f.slack
	return (q0|q1|q2|q3|(q0+s[0])|(q1+s[1])|(q2+s[2])|(q3+s[3]))&(1<<63|1<<31) == 0
}

// base reads a prime-field value of 4 bytes.
func (f *field) base(b []byte) (uint32, bool) {
	value := binary.BigEndian.Uint32(b)
	return value, uint64(value) < f.p
}

// elements reads adjacent words, or adjacent packed elements.
func (f *field) elements(b []byte, size int) ([]element, bool) {
	all := make([]element, len(b)/size)
	for i := range all {
		if size == wordSize && !f.word(&all[i], b[i*size:]) || size != wordSize && !f.packed(&all[i], b[i*size:]) {
			return nil, false
		}
	}
	return all, true
}

// put writes a into the i-th word of a zeroed output.
func (f *field) put(output []byte, i int, a *element) {
	word := output[i*wordSize:][:wordSize]
	for k, coefficient := range a[:f.degree] {
		binary.BigEndian.PutUint32(word[4*k:4*k+4], coefficient)
	}
}
