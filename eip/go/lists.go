package extfield

// `cargo xtask` writes these lists. The arithmetic that they name is written by hand.

var fieldRows = []fieldRow{
	// generated: go-fields
	{"koalabear", 0x0001, 0x7f000001, linear, 0},
	{"koalabear-ext4", 0x0004, 0x7f000001, binomial4, 3},
	{"koalabear-ext5", 0x0005, 0x7f000001, trinomial5, 0},
	{"koalabear-ext8", 0x0008, 0x7f000001, binomial8, 3},
	{"babybear", 0x0101, 0x78000001, linear, 0},
	{"babybear-ext4", 0x0104, 0x78000001, binomial4, 11},
	{"babybear-ext5", 0x0105, 0x78000001, binomial5, 2},
	{"babybear-ext8", 0x0108, 0x78000001, binomial8, 11},
	{"m31", 0x0201, 0x7fffffff, linear, 0},
	{"cm31", 0x0202, 0x7fffffff, cm31, 0},
	{"qm31", 0x0204, 0x7fffffff, qm31, 0},
	// end generated
}

var binaryRows = []binaryRow{
	// generated: go-binary-fields
	{"ghash", 0x0380, ghash},
	{"mulfield", 0x0480, mulfield},
	// end generated
}

var addressRows = []addressRow{
	// generated: go-addresses
	{0x0401, &opMul, false},
	{0x0402, &opSquare, false},
	{0x0403, &opAdd, false},
	{0x0404, &opSub, false},
	{0x0405, &opMulBase, false},
	{0x0411, &opMulBatch, false},
	{0x0412, &opSquareBatch, false},
	{0x0413, &opMulBaseBatch, false},
	{0x0501, &opMul, false},
	{0x0502, &opSquare, false},
	{0x0503, &opAdd, false},
	{0x0504, &opSub, false},
	{0x0505, &opMulBase, false},
	{0x0511, &opMulBatch, false},
	{0x0512, &opSquareBatch, false},
	{0x0513, &opMulBaseBatch, false},
	{0x0801, &opMul, false},
	{0x0802, &opSquare, false},
	{0x0803, &opAdd, false},
	{0x0804, &opSub, false},
	{0x0805, &opMulBase, false},
	{0x0811, &opMulBatch, false},
	{0x0812, &opSquareBatch, false},
	{0x0813, &opMulBaseBatch, false},
	{0x0f01, &opMac, false},
	{0x0f02, &opLinProd, false},
	{0x0f03, &opMatVec, true},
	{0x0f04, &opPolyEval, true},
	{0x0f05, &opTensorProd, true},
	{0x0f06, &opMulEach, true},
	{0x0f07, &opInvBatch, true},
	// end generated
}
