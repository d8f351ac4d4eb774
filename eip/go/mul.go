package extfield

// ring is the shape of a field's modulus.
type ring int

const (
	prime ring = iota
	gaussian
	tower
	quartic
	quintic
	trinomial
	octic
)

// mul sets z to a*b, and its arguments may alias. A function value in place of the switch would
// move every operand to the heap.
func (f *field) mul(z, a, b *element) {
	switch f.ring {
	case prime:
		mul1(f, z, a, b)
	case gaussian:
		mulComplex(f, z, a, b)
	case tower:
		mulTower(f, z, a, b)
	case quartic:
		mul4(f, z, a, b)
	case quintic:
		mul5(f, z, a, b)
	case trinomial:
		mulTrinomial(f, z, a, b)
	case octic:
		mul8(f, z, a, b)
	}
}

// One multiplication for each shape of modulus. Four products of values below 2^31 fit in 64 bits,
// so each coefficient is reduced once, after a fold for every further four.

func mul1(f *field, z, a, b *element) {
	z[0] = f.reduce(uint64(a[0]) * uint64(b[0]))
}

// mulComplex has i^2 = -1.
func mulComplex(f *field, z, a, b *element) {
	a0, a1, b0, b1 := uint64(a[0]), uint64(a[1]), uint64(b[0]), uint64(b[1])
	z[0], z[1] = f.reduce(a0*b0+a1*(f.p-b1)), f.reduce(a0*b1+a1*b0)
}

// mulTower has i^2 = -1 and u^2 = 2 + i, in the basis 1, i, u, iu.
func mulTower(f *field, z, a, b *element) {
	a0, a1, a2, a3 := first4(a)
	b0, b1, b2, b3 := first4(b)
	re, im := uint64(f.reduce(2*b2+f.p-b3)), uint64(f.reduce(b2+2*b3))
	z[0] = f.reduce(a0*b0 + a1*(f.p-b1) + a2*re + a3*(f.p-im))
	z[1] = f.reduce(a0*b1 + a1*b0 + a2*im + a3*re)
	z[2] = f.reduce(a0*b2 + a1*(f.p-b3) + a2*b0 + a3*(f.p-b1))
	z[3] = f.reduce(a0*b3 + a1*b2 + a2*b1 + a3*b0)
}

// mul4 has X^4 = w.
func mul4(f *field, z, a, b *element) {
	a0, a1, a2, a3 := first4(a)
	b0, b1, b2, b3 := first4(b)
	z[0] = f.reduce(a0*b0 + f.wrap(a1*b3+a2*b2+a3*b1))
	z[1] = f.reduce(a0*b1 + a1*b0 + f.wrap(a2*b3+a3*b2))
	z[2] = f.reduce(a0*b2 + a1*b1 + a2*b0 + f.wrap(a3*b3))
	z[3] = f.reduce(a0*b3 + a1*b2 + a2*b1 + a3*b0)
}

// mul5 has X^5 = w.
func mul5(f *field, z, a, b *element) {
	a0, a1, a2, a3 := first4(a)
	b0, b1, b2, b3 := first4(b)
	a4, b4 := uint64(a[4]), uint64(b[4])
	z[0] = f.reduce(a0*b0 + f.wrap(a1*b4+a2*b3+a3*b2+a4*b1))
	z[1] = f.reduce(a0*b1 + a1*b0 + f.wrap(a2*b4+a3*b3+a4*b2))
	z[2] = f.reduce(a0*b2 + a1*b1 + a2*b0 + f.wrap(a3*b4+a4*b3))
	z[3] = f.reduce(a0*b3 + a1*b2 + a2*b1 + a3*b0 + f.wrap(a4*b4))
	z[4] = f.reduce(f.fold(a0*b4) + a1*b3 + a2*b2 + a3*b1 + a4*b0)
}

// mulTrinomial has X^5 = 1 - X^2. The terms beside a_i are the coefficients of b*X^i.
func mulTrinomial(f *field, z, a, b *element) {
	a0, a1, a2, a3 := first4(a)
	b0, b1, b2, b3 := first4(b)
	a4, b4, p := uint64(a[4]), uint64(b[4]), uint32(f.p)
	c := uint64(f.trim(b[1] + p - b[4]))
	d := uint64(f.trim(b[0] + p - b[3]))
	e := uint64(f.trim(b[4] + p - b[2]))
	g := uint64(f.trim(b[3] + p - uint32(c)))
	z[0] = f.reduce(f.fold(a0*b0) + a1*b4 + a2*b3 + a3*b2 + a4*c)
	z[1] = f.reduce(f.fold(a0*b1) + a1*b0 + a2*b4 + a3*b3 + a4*b2)
	z[2] = f.reduce(f.fold(a0*b2) + a1*c + a2*d + a3*e + a4*g)
	z[3] = f.reduce(f.fold(a0*b3) + a1*b2 + a2*c + a3*d + a4*e)
	z[4] = f.reduce(f.fold(a0*b4) + a1*b3 + a2*b2 + a3*c + a4*d)
}

// mul8 has X^8 = w.
func mul8(f *field, z, a, b *element) {
	// t[8+j] is the coefficient of b that meets a_i in z_(i+j).
	var t [16]uint64
	for k := range b {
		t[k], t[8+k] = f.wrapCoefficient(b[k]), uint64(b[k])
	}
	a0, a1, a2, a3 := first4(a)
	a4, a5, a6, a7 := uint64(a[4]), uint64(a[5]), uint64(a[6]), uint64(a[7])
	for k := range z {
		sum := f.fold(a0*t[k+8] + a1*t[k+7] + a2*t[k+6] + a3*t[k+5])
		z[k] = f.reduce(sum + a4*t[k+4] + a5*t[k+3] + a6*t[k+2] + a7*t[k+1])
	}
}

// wrap returns a value below 2^35 that is w*x modulo p.
func (f *field) wrap(x uint64) uint64 {
	return f.w * uint64(f.reduce(x))
}

// wrapCoefficient returns w*x mod p.
func (f *field) wrapCoefficient(x uint32) uint64 {
	return uint64(f.reduce(f.w * uint64(x)))
}

func first4(a *element) (uint64, uint64, uint64, uint64) {
	return uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3])
}
