package extfield

import "math/bits"

// prime is arithmetic modulo a 31-bit prime. Sums of products stay unreduced in 64 bits, which
// hold four products and one smaller term: a coefficient, or the result of fold.
type prime struct {
	p          uint64
	reciprocal uint64 // floor(2^64 / p)
	carry      uint64 // 2^32 mod p
}

func newPrime(p uint64) prime {
	return prime{p, ^uint64(0) / p, 1 << 32 % p}
}

// fold shortens x and keeps its residue, for one multiplication. The result is at most x/16 + 2^32
// in BabyBear, x/128 + 2^32 in KoalaBear and 3 * 2^32 in Mersenne31: within the room that four
// products leave in each.
func (q *prime) fold(x uint64) uint64 {
	return x>>32*q.carry + uint64(uint32(x))
}

// reduce returns x mod p by Barrett's method, whose quotient is short by at most one.
func (q *prime) reduce(x uint64) uint32 {
	quotient, _ := bits.Mul64(x, q.reciprocal)
	return q.trim(x - quotient*q.p)
}

// trim returns x mod p for x < 2p. It has no branch, so that no input is slower than another.
func (q *prime) trim(x uint64) uint32 {
	x -= q.p
	return uint32(x + q.p&uint64(int64(x)>>63))
}

// minus returns a - b mod p for reduced a and b.
func (q *prime) minus(a, b uint64) uint64 {
	return uint64(q.trim(a + q.p - b))
}

// times returns a * b mod p for reduced a and b.
func (q *prime) times(a, b uint64) uint64 {
	return uint64(q.reduce(a * b))
}

// invertBase returns x^(p-2). From the low bit up, the squares do not wait for the products.
func (q *prime) invertBase(x uint64) uint64 {
	result := uint64(1)
	for e := q.p - 2; e > 0; e >>= 1 {
		if e&1 != 0 {
			result = q.times(result, x)
		}
		x = q.times(x, x)
	}
	return result
}
