package extfield

import "encoding/binary"

// An encoding is known by its size. In degree 8 packed is a word, and in degree 1 it is base.
const (
	wordSize = 32
	pairSize = 2 * wordSize
	baseSize = 4
)

func (f *field) packedSize() int { return baseSize * f.k }

// wordBias holds 2^31 less the bound of each lane of a word: p for a coefficient, 1 for padding.
func wordBias(p uint64, k int) (bias [4]uint64) {
	for i := 0; i < maxDegree; i++ {
		bound := p
		if i >= k {
			bound = 1
		}
		bias[i/2] = bias[i/2]<<32 | (1<<31 - bound)
	}
	return bias
}

// valid reports whether data is all canonical elements of the given size. It tests two lanes at a
// time: one that reaches its bound has its top bit set before or after its bias is added. Only
// such a lane can carry into its neighbour.
func (f *field) valid(data []byte, size int) bool {
	both := (1<<31 - f.p) * (1<<32 + 1)
	bias0, bias1, bias2, bias3 := both, both, both, both
	if size == wordSize {
		bias0, bias1, bias2, bias3 = f.wordBias[0], f.wordBias[1], f.wordBias[2], f.wordBias[3]
	}
	var seen uint64
	for ; len(data) >= wordSize; data = data[wordSize:] {
		x0, x1 := binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[8:])
		x2, x3 := binary.BigEndian.Uint64(data[16:]), binary.BigEndian.Uint64(data[24:])
		seen |= x0 | x1 | x2 | x3 | (x0 + bias0) | (x1 + bias1) | (x2 + bias2) | (x3 + bias3)
	}
	for ; len(data) >= baseSize; data = data[baseSize:] {
		x := base(data)
		seen |= x | (x + both)
	}
	return seen&(1<<63|1<<31) == 0
}

// The readers take the element at the start of data, which valid has accepted.

func base(data []byte) uint64 {
	return uint64(binary.BigEndian.Uint32(data))
}

func (z *element) setWord(data []byte) {
	word := (*[wordSize]byte)(data)
	z[0], z[1] = binary.BigEndian.Uint32(word[0:]), binary.BigEndian.Uint32(word[4:])
	z[2], z[3] = binary.BigEndian.Uint32(word[8:]), binary.BigEndian.Uint32(word[12:])
	z[4], z[5] = binary.BigEndian.Uint32(word[16:]), binary.BigEndian.Uint32(word[20:])
	z[6], z[7] = binary.BigEndian.Uint32(word[24:]), binary.BigEndian.Uint32(word[28:])
}

func (z *element) setPacked(data []byte, k int) {
	for i := range z[:k] {
		z[i] = binary.BigEndian.Uint32(data[baseSize*i : baseSize*i+baseSize])
	}
}

// elements decodes all of data.
func elements(data []byte, size int) []element {
	result := make([]element, len(data)/size)
	for i := range result {
		if size == wordSize {
			result[i].setWord(data[i*size:])
		} else {
			result[i].setPacked(data[i*size:], size/baseSize)
		}
	}
	return result
}

func putWord(out []byte, a *element) {
	word := (*[wordSize]byte)(out)
	binary.BigEndian.PutUint64(word[0:], uint64(a[0])<<32|uint64(a[1]))
	binary.BigEndian.PutUint64(word[8:], uint64(a[2])<<32|uint64(a[3]))
	binary.BigEndian.PutUint64(word[16:], uint64(a[4])<<32|uint64(a[5]))
	binary.BigEndian.PutUint64(word[24:], uint64(a[6])<<32|uint64(a[7]))
}

func newWord(a *element) []byte {
	out := make([]byte, wordSize)
	putWord(out, a)
	return out
}
