package extfield

// `cargo xtask` writes these lists. The arithmetic that they name is written by hand.

var fieldRows = []fieldRow{
	// generated: go-fields
	// end generated
}

var addressRows = []addressRow{
	// generated: go-addresses
	// end generated
}
