package extfield

import (
	"math/rand"
	"testing"
)

func TestTheCarrylessProductMatchesShiftsAndSums(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	var words []uint64
	for nibble := uint64(0); nibble < 16; nibble++ { // full classes of bits carry furthest
		words = append(words, nibble*every4th, random.Uint64(), 1<<(4*nibble+nibble%4))
	}
	for _, a := range words {
		for _, b := range words {
			var want gf
			for i := 0; i < 64; i++ {
				if b>>i&1 == 1 {
					want = want.plus(gf{a << i, a >> (64 - i)})
				}
			}
			if got := clmul(a, b); got != want {
				t.Fatalf("%#x * %#x: got %x, want %x", a, b, got, want)
			}
		}
	}
}

// Two test cases of the MULFIELD draft.
func TestTheOpcodesBasis(t *testing.T) {
	a := gf{hi: 0x0123456789abcdef, lo: 0x1122334455667788}
	product := mulfield.mul(a, gf{hi: 0xfedcba9876543210, lo: 0x8877665544332211})
	if product != (gf{hi: 0x6bfe016ed9bc44d6, lo: 0xf9b43e74ddd05cd0}) {
		t.Errorf("the product is %x", product)
	}
	if inverse := mulfield.invert(a); inverse != (gf{hi: 0x4e2d41e3694f04a5, lo: 0x1009195a7455a396}) {
		t.Errorf("the inverse is %x", inverse)
	}
}
