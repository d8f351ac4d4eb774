package extfield

import "math/bits"

// basis says what the bits of an element of GF(2^128) mean.
type basis uint8

const (
	notBinary basis = iota
	ghash           // bit j is the coefficient of x^j, modulo x^128 + x^7 + x^2 + x + 1
	mulfield        // lo + hi*X modulo X^2 + YX + 1, over Y^64 + Y^4 + Y^3 + Y + 1
)

// gf is 128 bits: an element, or a product of two halves.
type gf struct{ lo, hi uint64 }

var gfOne = gf{lo: 1}

func (a gf) plus(b gf) gf { return gf{a.lo ^ b.lo, a.hi ^ b.hi} }

const every4th = 0x1111111111111111

// column is the sum, without carries, of four integer products, at the bits that mask keeps.
func column(mask, a0, b0, a1, b1, a2, b2, a3, b3 uint64) gf {
	h0, l0 := bits.Mul64(a0, b0)
	h1, l1 := bits.Mul64(a1, b1)
	h2, l2 := bits.Mul64(a2, b2)
	h3, l3 := bits.Mul64(a3, b3)
	return gf{(l0 ^ l1 ^ l2 ^ l3) & mask, (h0 ^ h1 ^ h2 ^ h3) & mask}
}

// clmul is the carry-less product. Each operand is cut into four words that keep every fourth bit.
// A bit of their integer product then counts at most 15 terms, because a's lowest four bits go
// apart, so its carries stop short of the next bit that matters.
func clmul(a, b uint64) gf {
	const m0, m1, m2, m3 = every4th, every4th << 1, every4th << 2, every4th << 3
	b0, b1, b2, b3 := b&m0, b&m1, b&m2, b&m3
	low, rest := a&15, a&^15
	a0, a1, a2, a3 := rest&m0, rest&m1, rest&m2, rest&m3
	// Copies of four adjacent bits at every fourth place do not meet.
	sum := column(1<<64-1, low, b0, low, b1, low, b2, low, b3)
	sum = sum.plus(column(m0, a0, b0, a1, b3, a2, b2, a3, b1))
	sum = sum.plus(column(m1, a0, b1, a1, b0, a2, b3, a3, b2))
	sum = sum.plus(column(m2, a0, b2, a1, b1, a2, b0, a3, b3))
	return sum.plus(column(m3, a0, b3, a1, b2, a2, b1, a3, b0))
}

// wide is a sum of products before its reduction: Karatsuba's three parts.
type wide struct{ low, high, both gf }

func (w *wide) addProduct(a, b gf) {
	w.low = w.low.plus(clmul(a.lo, b.lo))
	w.high = w.high.plus(clmul(a.hi, b.hi))
	w.both = w.both.plus(clmul(a.lo^a.hi, b.lo^b.hi))
}

func (s basis) reduce(w *wide) gf {
	cross := w.both.plus(w.low).plus(w.high)
	if s == mulfield {
		timesY := gf{w.high.lo << 1, w.high.hi<<1 | w.high.lo>>63}
		return gf{modY64(w.low.plus(w.high)), modY64(cross.plus(timesY))}
	}
	// The four words of the product. Each of the upper two folds into the two below it.
	w0, w1, w2, w3 := w.low.lo, w.low.hi^cross.lo, w.high.lo^cross.hi, w.high.hi
	w2 ^= w3>>63 ^ w3>>62 ^ w3>>57
	w1 ^= w3 ^ w3<<1 ^ w3<<2 ^ w3<<7 ^ w2>>63 ^ w2>>62 ^ w2>>57
	return gf{w0 ^ w2 ^ w2<<1 ^ w2<<2 ^ w2<<7, w1}
}

// modY64 reduces by Y^64 = Y^4 + Y^3 + Y + 1. What the fold would push out again joins it first.
func modY64(p gf) uint64 {
	h := p.hi ^ p.hi>>63 ^ p.hi>>61 ^ p.hi>>60
	return p.lo ^ h ^ h<<1 ^ h<<3 ^ h<<4
}

func (s basis) mul(a, b gf) gf {
	var w wide
	w.addProduct(a, b)
	return s.reduce(&w)
}

// interleaved holds the square of each byte.
var interleaved = func() (table [256]uint16) {
	for b := range table {
		table[b] = uint16(clmul(uint64(b), uint64(b)).lo)
	}
	return table
}()

func square32(x uint64) uint64 {
	return uint64(interleaved[byte(x)]) | uint64(interleaved[byte(x>>8)])<<16 |
		uint64(interleaved[byte(x>>16)])<<32 | uint64(interleaved[byte(x>>24)])<<48
}

func (s basis) square(a gf) gf {
	low, high := gf{square32(a.lo), square32(a.lo >> 32)}, gf{square32(a.hi), square32(a.hi >> 32)}
	return s.reduce(&wide{low, high, low.plus(high)})
}

// invert returns a^(2^128 - 2), by an addition chain for the 127 ones of that exponent.
func (s basis) invert(a gf) gf {
	var powers [128]gf // powers[n] = a^(2^n - 1)
	powers[1] = a
	ones := 1
	for _, more := range [...]int{1, 1, 3, 6, 12, 24, 48, 24, 6, 1} {
		shifted := powers[ones]
		for i := 0; i < more; i++ {
			shifted = s.square(shifted)
		}
		ones += more
		powers[ones] = s.mul(shifted, powers[more])
	}
	return s.square(powers[127])
}
