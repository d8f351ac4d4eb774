package extfield

// priceRows is the draft's gas table.
var priceRows = []priceRow{
	// generated: go-prices
	// end generated
}
