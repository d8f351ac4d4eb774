package extfield

// modulus selects the product of a field.
type modulus uint8

const (
	linear     modulus = iota // the prime field itself
	binomial4                 // X^4 - w
	binomial5                 // X^5 - w
	binomial8                 // X^8 - w
	trinomial5                // X^5 + X^2 - 1
	cm31                      // i^2 + 1
	qm31                      // u^2 - 2 - i
)

func (f *field) mul(z, a, b *element) {
	f.mulAdd(z, a, b, &zero)
}

// mulAdd sets z = a * b + c, with one reduction for each coefficient. A switch, unlike a function
// value, lets the operands stay on the caller's stack.
func (f *field) mulAdd(z, a, b, c *element) {
	switch f.modulus {
	case linear:
		z[0] = f.reduce(uint64(c[0]) + uint64(a[0])*uint64(b[0]))
	case cm31:
		a0, a1, b0, b1 := uint64(a[0]), uint64(a[1]), uint64(b[0]), uint64(b[1])
		z[0] = f.reduce(uint64(c[0]) + a0*b0 + a1*(f.p-b1))
		z[1] = f.reduce(uint64(c[1]) + a0*b1 + a1*b0)
	case qm31:
		f.mulAddQM31(z, a, b, c)
	case trinomial5:
		f.mulAddTrinomial5(z, a, b, c)
	case binomial4:
		f.mulAddBinomial4(z, a, b, c)
	case binomial5:
		f.mulAddBinomial5(z, a, b, c)
	case binomial8:
		f.mulAddBinomial8(z, a, b, c)
	}
}

// (A + Bu)(C + Du) = AC + BE + (AD + BC)u, where E = (2 + i)D. A negated factor is at most p, and
// 4p^2 + p < 2^64.
func (f *field) mulAddQM31(z, a, b, c *element) {
	a0, a1, a2, a3 := uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3])
	b0, b1, b2, b3 := uint64(b[0]), uint64(b[1]), uint64(b[2]), uint64(b[3])
	e0, e1 := uint64(f.reduce(2*b2+f.p-b3)), uint64(f.reduce(2*b3+b2))
	z[0] = f.reduce(uint64(c[0]) + a0*b0 + a1*(f.p-b1) + a2*e0 + a3*(f.p-e1))
	z[1] = f.reduce(uint64(c[1]) + a0*b1 + a1*b0 + a2*e1 + a3*e0)
	z[2] = f.reduce(uint64(c[2]) + a0*b2 + a1*(f.p-b3) + a2*b0 + a3*(f.p-b1))
	z[3] = f.reduce(uint64(c[3]) + a0*b3 + a1*b2 + a2*b1 + a3*b0)
}

// Column j is b * X^j. As X^5 = 1 - X^2, each step rotates the column and changes one entry, to d_j.
func (f *field) mulAddTrinomial5(z, a, b, c *element) {
	a0, a1, a2, a3, a4 := uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3]), uint64(a[4])
	b0, b1, b2, b3, b4 := uint64(b[0]), uint64(b[1]), uint64(b[2]), uint64(b[3]), uint64(b[4])
	d1, d2, d3 := f.minus(b1, b4), f.minus(b0, b3), f.minus(b4, b2)
	d4 := f.minus(b3, d1)
	z[0] = f.reduce(uint64(c[0]) + f.fold(a0*b0+a1*b4+a2*b3+a3*b2) + a4*d1)
	z[1] = f.reduce(uint64(c[1]) + f.fold(a0*b1+a1*b0+a2*b4+a3*b3) + a4*b2)
	z[2] = f.reduce(uint64(c[2]) + f.fold(a0*b2+a1*d1+a2*d2+a3*d3) + a4*d4)
	z[3] = f.reduce(uint64(c[3]) + f.fold(a0*b3+a1*b2+a2*d1+a3*d2) + a4*d3)
	z[4] = f.reduce(uint64(c[4]) + f.fold(a0*b4+a1*b3+a2*b2+a3*d1) + a4*d2)
}

// In the binomials, the terms of degree k and above come back times w. In BabyBear, a fold and w
// together scale a sum by at most 11/16: no sum below exceeds 4.25 products, and 4.55 fit. In
// KoalaBear they scale it by 3/128: no sum exceeds 4.04 products, and 4.06 fit.

func (f *field) mulAddBinomial4(z, a, b, c *element) {
	a0, a1, a2, a3 := uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3])
	b0, b1, b2, b3 := uint64(b[0]), uint64(b[1]), uint64(b[2]), uint64(b[3])
	z[0] = f.reduce(uint64(c[0]) + a0*b0 + f.w*f.fold(a1*b3+a2*b2+a3*b1))
	z[1] = f.reduce(uint64(c[1]) + a0*b1 + a1*b0 + f.w*f.fold(a2*b3+a3*b2))
	z[2] = f.reduce(uint64(c[2]) + a0*b2 + a1*b1 + a2*b0 + f.w*f.fold(a3*b3))
	z[3] = f.reduce(uint64(c[3]) + a0*b3 + a1*b2 + a2*b1 + a3*b0)
}

func (f *field) mulAddBinomial5(z, a, b, c *element) {
	a0, a1, a2, a3, a4 := uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3]), uint64(a[4])
	b0, b1, b2, b3, b4 := uint64(b[0]), uint64(b[1]), uint64(b[2]), uint64(b[3]), uint64(b[4])
	z[0] = f.reduce(uint64(c[0]) + a0*b0 + f.w*f.fold(a1*b4+a2*b3+a3*b2+a4*b1))
	z[1] = f.reduce(uint64(c[1]) + a0*b1 + a1*b0 + f.w*f.fold(a2*b4+a3*b3+a4*b2))
	z[2] = f.reduce(uint64(c[2]) + a0*b2 + a1*b1 + a2*b0 + f.w*f.fold(a3*b4+a4*b3))
	z[3] = f.reduce(uint64(c[3]) + a0*b3 + a1*b2 + a2*b1 + a3*b0 + f.w*f.fold(a4*b4))
	z[4] = f.reduce(uint64(c[4]) + f.fold(a0*b4+a1*b3+a2*b2+a3*b1) + a4*b0)
}

func (f *field) mulAddBinomial8(z, a, b, c *element) {
	a0, a1, a2, a3 := uint64(a[0]), uint64(a[1]), uint64(a[2]), uint64(a[3])
	a4, a5, a6, a7 := uint64(a[4]), uint64(a[5]), uint64(a[6]), uint64(a[7])
	b0, b1, b2, b3 := uint64(b[0]), uint64(b[1]), uint64(b[2]), uint64(b[3])
	b4, b5, b6, b7 := uint64(b[4]), uint64(b[5]), uint64(b[6]), uint64(b[7])
	z[0] = f.reduce(uint64(c[0]) + a0*b0 + f.w*f.fold(f.fold(a1*b7+a2*b6+a3*b5+a4*b4)+a5*b3+a6*b2+a7*b1))
	z[1] = f.reduce(uint64(c[1]) + a0*b1 + a1*b0 + f.w*f.fold(f.fold(a2*b7+a3*b6+a4*b5+a5*b4)+a6*b3+a7*b2))
	z[2] = f.reduce(uint64(c[2]) + a0*b2 + a1*b1 + a2*b0 + f.w*f.fold(f.fold(a3*b7+a4*b6+a5*b5+a6*b4)+a7*b3))
	z[3] = f.reduce(uint64(c[3]) + f.fold(a0*b3+a1*b2+a2*b1+a3*b0) + f.w*f.fold(a4*b7+a5*b6+a6*b5+a7*b4))
	z[4] = f.reduce(uint64(c[4]) + f.fold(a0*b4+a1*b3+a2*b2+a3*b1) + a4*b0 + f.w*f.fold(a5*b7+a6*b6+a7*b5))
	z[5] = f.reduce(uint64(c[5]) + f.fold(a0*b5+a1*b4+a2*b3+a3*b2) + a4*b1 + a5*b0 + f.w*f.fold(a6*b7+a7*b6))
	z[6] = f.reduce(uint64(c[6]) + f.fold(a0*b6+a1*b5+a2*b4+a3*b3) + a4*b2 + a5*b1 + a6*b0 + f.w*f.fold(a7*b7))
	z[7] = f.reduce(uint64(c[7]) + f.fold(a0*b7+a1*b6+a2*b5+a3*b4) + a4*b3 + a5*b2 + a6*b1 + a7*b0)
}
